package folder_test

import (
	"fmt"
	"os"
	"testing/fstest"

	"turnsight/learn/folder"
)

func ExampleScan() {
	dir, err := os.MkdirTemp("", "views")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, fstest.MapFS{
		"cup/red/1.jpg": {}, "cup/red/2.jpg": {}, "nut/turn.mp4": {},
		folder.EditsFile: {Data: []byte("format: 1\nclasses: {nut: m8-nut}")},
	}); err != nil {
		panic(err)
	}

	objects, err := folder.Scan(dir, nil)
	for _, o := range objects {
		fmt.Println(o.Class, o.Source, len(o.Files))
	}
	fmt.Println(err)
	// Output:
	// cup cup/red 2
	// m8-nut nut/turn.mp4 1
	// <nil>
}
