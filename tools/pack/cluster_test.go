package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"turnsight/internal/synth"
)

func TestClusterWritesFoldersReadyToBuild(t *testing.T) {
	d := &desk{T: t, dir: t.TempDir()}
	// Three of each part, whose names say nothing of which is which.
	var parts []synth.Solid
	for i := range 9 {
		part := threeParts[i%3]
		part.Name, part.Colour.R = fmt.Sprint("o", i), part.Colour.R+uint8(6*i)
		parts = append(parts, part)
	}
	parts[3].Name = "O0"
	check(t, turntable.WriteViews(d.path("heap"), parts, viewsEach))
	original := d.read("heap/o4/001.png")

	wantText(t, d.pack("cluster heap -o sorted"), "o1, o4, o7\n", "o2, o5, o8\n", "group-1  3  O0, o0-2, o6\n")
	copies, err := filepath.Glob(d.path("sorted/group-?/*/*.png"))
	if check(t, err); len(copies) != 9*viewsEach || !bytes.Equal(d.read("sorted/group-2/o4/001.png"), original) {
		t.Errorf("the copies are %q", copies)
	}
	d.write("sorted/group-2/o4/001.png", []byte("edited"))
	d.exits(1, "cluster heap -o sorted", "nothing is overwritten")
	if !bytes.Equal(d.read("heap/o4/001.png"), original) || string(d.read("sorted/group-2/o4/001.png")) != "edited" {
		t.Error("a picture was changed")
	}

	check(t, os.Mkdir(d.path("empty"), 0o777), os.Symlink("heap/o1", d.path("link")))
	d.want("groups", len(d.json("cluster heap --groups 2 -o empty/")["groups"].([]any)), "2")
	d.exits(1, "cluster heap -o link/sorted", "inside heap")
	d.exits(1, "cluster heap -o heap/o4/001.png", "in the way")
	d.exits(1, "cluster heap -o absent/sorted", "no such folder")
	d.exits(1, "cluster heap --groups 10", "9 objects cannot make 10 groups")
	d.exits(1, "cluster heap/o1", "a folder or a video of its own")
	d.exits(2, "cluster heap --groups=-1", "cannot be negative")
	if left, _ := filepath.Glob(d.path(".cluster*")); len(left) > 0 {
		t.Errorf("%q was left behind", left)
	}
}
