package infer_test

import (
	"context"
	"fmt"
	"os"

	"turnsight/infer"
	"turnsight/internal/synth"
	"turnsight/learn"
	"turnsight/segment"
)

func ExampleRecogniser() {
	rig, parts := synth.DefaultRig(), synth.Parts(2)
	views, _ := os.MkdirTemp("", "views")
	defer func() { _ = os.RemoveAll(views) }()
	if err := rig.WriteViews(views, parts, 2); err != nil {
		panic(err)
	}
	db, err := learn.FromFolder(context.Background(), views, learn.Options{})
	if err != nil {
		panic(err)
	}

	model, err := infer.NewModel(db.Parameters)
	if err != nil {
		panic(err)
	}
	picture := rig.Scene().Frame(0, parts[0].Sprite(rig.Pose(30)))
	recogniser := infer.NewRecogniser(model, infer.Options{})
	for _, sighting := range recogniser.Recognise(picture, recogniser.Find(picture, segment.NewFinder())) {
		answer := sighting.Alone()
		fmt.Printf("shown %s, nearest %s, known %t\n", parts[0].Name, answer.Nearest, answer.Known())
	}
	// Output: shown gear, nearest gear, known true
}
