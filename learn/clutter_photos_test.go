package learn

import (
	"path/filepath"
	"testing"

	"turnsight/internal/testkit"
	"turnsight/learn/folder"
)

func TestViewsAreToldFromPhotos(t *testing.T) {
	t.Parallel()
	for set, want := range map[string]bool{"coil-50": true, "lego": true, "fasteners": true, "caltech": false} {
		objects, err := folder.ScanUntaught(testkit.Shared(t, filepath.Join("data", set)), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, object := range objects {
			object.Files = evenly(object.Files, 12)
			if plain, err := onPlainBackdrop(t.Context(), object); plain != want || err != nil {
				t.Errorf("%s/%s: taken for a turntable's views: %t, %v", set, object.Name, plain, err)
			}
		}
	}
}
