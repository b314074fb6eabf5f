package clutter_test

import (
	"context"
	"fmt"
	"log"

	"turnsight/frame"
	"turnsight/internal/synth"
	"turnsight/learn/clutter"
	"turnsight/pom"
)

func Example() {
	view, part := frame.New(128, 128), synth.Part(6).Sprite(synth.Pose{Centre: frame.Point{X: 64, Y: 64}, Radius: 48})
	part.Draw(view)
	view.Alpha = make([]byte, view.Width*view.Height)
	for _, run := range part.Region().Runs {
		for x := run.X0; x < run.X1; x++ {
			view.Alpha[int(run.Y)*view.Width+int(x)] = 255
		}
	}
	lesson := clutter.Lesson{Class: "flange", Views: []clutter.Picture{{Name: "top.png", Frame: view, Scale: 1}}}
	learner, err := clutter.NewLearner(context.Background(), &pom.Model{Detector: pom.Blobs}, clutter.Course{Lessons: []clutter.Lesson{lesson}})
	if err != nil {
		log.Fatal(err)
	}
	aspects, _, err := learner.Learn(lesson)
	fmt.Println(len(aspects), aspects[0].Views, err)
	// Output: 1 [top.png] <nil>
}
