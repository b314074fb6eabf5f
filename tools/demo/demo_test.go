//go:build opencv

package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"turnsight/capture"
	"turnsight/internal/testkit"
)

func TestDemoShowsEachPartOnce(t *testing.T) {
	testkit.Program(t, "chromium")
	testkit.Build(t, "./tools/pack")
	d := demo{Bin: filepath.Dir(testkit.Build(t, "./cmd/edge")), Picture: filepath.Join(t.TempDir(), "demo.png")}
	var out strings.Builder
	if err := d.show(t.Context(), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, name := range []string{"gear", "nut", "washer", "key", "l-bracket", "f-plate", "unknown"} {
		if lines := regexp.MustCompile(`turnsight/demo/decision +#\d +`+name+` `).FindAllString(out.String(), -1); len(lines) != 1 {
			t.Errorf("%s is shown %d times:\n%s", name, len(lines), &out)
		}
	}
	if picture, err := capture.ReadImage(d.Picture); err != nil || picture.Width != pageWidth {
		t.Errorf("the picture is %d wide: %v", picture.Width, err)
	}
}
