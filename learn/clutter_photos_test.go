package learn

import (
	"path/filepath"
	"testing"

	"turnsight/internal/testkit"
)

func TestViewsAreToldFromPhotos(t *testing.T) {
	t.Parallel()
	for folder, want := range map[string]bool{"coil-50": true, "lego": true, "fasteners": true, "caltech": false} {
		objects, err := ScanUntaught(testkit.Shared(t, filepath.Join("data", folder)), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, object := range objects {
			object.Files = evenly(object.Files, 12)
			if plain, err := onPlainBackdrop(t.Context(), object); plain != want || err != nil {
				t.Errorf("%s/%s: taken for a turntable's views: %t, %v", folder, object.Name, plain, err)
			}
		}
	}
}
