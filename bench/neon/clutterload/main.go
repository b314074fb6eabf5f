// Command clutterload finds the objects in one cluttered frame, for bench/neon to trace.
// Its inputs are in the working directory.
package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"os"

	"turnsight/frame"
	"turnsight/pom"
)

// A call to one of these shows in the trace where a stage begins.

//go:noinline
func beginSerial() {}

//go:noinline
func beginNothing() {}

func main() {
	var model pom.Model
	var picture frame.Frame
	stored, err := os.ReadFile("clutter.gob")
	decoder := gob.NewDecoder(bytes.NewReader(stored))
	if err := errors.Join(err, decoder.Decode(&model), decoder.Decode(&picture)); err != nil {
		log.Fatal(err)
	}
	finder := pom.NewFinder(pom.NewCatalogue(&model), 1)

	// Tracing a frame to warm up would double the time, so this one also pays for making the resamplers' weights.
	beginSerial()
	objects := finder.Find(picture)
	if len(objects) != 1 || !finder.Named(&objects[0]) {
		log.Fatalf("found %+v in a picture of one object", objects)
	}
	box := finder.Segment(nil, picture, &objects[0])[0].Box
	beginNothing()
	fmt.Printf("One %s of %dx%d pixels, against %d classes\n", model.Classes[objects[0].Class].Name, box.W, box.H, len(model.Classes))
}
