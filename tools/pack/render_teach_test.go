package main

import (
	"os"
	"path/filepath"
	"testing"

	"turnsight/internal/mesh/meshtest"
	"turnsight/internal/testkit"
)

func TestMeshesAloneNameRealPhotos(t *testing.T) {
	lego, d := testkit.Shared(t, "data/lego"), &desk{T: t, dir: t.TempDir()}
	d.write("cad/long.obj", []byte(meshtest.Brick(1, 4, 9.6)))
	d.write("cad/flat/part.obj", []byte(meshtest.Brick(2, 3, 3.2)))
	for kind, folder := range map[string]string{"Brick_1x4": "long", "Plate_2x3": "flat", "Brick_2x2_L": "unknown/l", "Brick_1x2": "unknown/short"} {
		photos, err := filepath.Glob(filepath.Join(lego, kind, "1[0-4]?.jpg"))
		check(t, err, os.MkdirAll(d.path("photos/"+folder), 0o777))
		for _, photo := range photos {
			check(t, os.Symlink(photo, d.path("photos/"+folder+"/"+filepath.Base(photo))))
		}
	}
	d.exits(0, "build cad -o cad.model", "known mainly by outline")
	result := d.json("eval cad.model photos")
	d.want("photos of the parts, of strangers, and named wrongly", []any{result["pictures"], result["strangers"], result["named_wrong"]}, "[100,100,0]")
	if result["named_right"].(float64) < 60 || result["strangers_let_in"].(float64) > 5 {
		t.Errorf("%v named rightly, and %v strangers let in", result["named_right"], result["strangers_let_in"])
	}
}
