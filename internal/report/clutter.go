package report

import (
	"fmt"
	"image/jpeg"
	"math"
	"math/cmplx"
	"strings"

	"turnsight/modelpack"
	"turnsight/pom"
)

// drawing is an aspect over its portrait, in that picture's pixels.
type drawing struct {
	Class         string
	Number        int
	Views         []string
	JPEG          []byte
	Width, Height int
	Outline       string
	Triplets      []string
	Parts         []mark
}

// mark is a part: a circle with a radius in its direction.
type mark struct {
	X, Y, Radius, TipX, TipY float64
	Hue, Seen                int
}

// WriteAspects saves a page that draws each aspect of a model for clutter on a taught picture.
func WriteAspects(path, title string, db *modelpack.Database) error {
	var drawings []drawing
	for _, class := range db.Clutter.Classes {
		for i := range class.Aspects {
			d, err := drawAspect(&class.Aspects[i], db.Teaching.Portraits[len(drawings)])
			if err != nil {
				return err
			}
			d.Class, d.Number = class.Name, i+1
			drawings = append(drawings, d)
		}
	}
	return writeHTML(path, "clutter.html", map[string]any{"Title": title, "Drawings": drawings})
}

func drawAspect(a *pom.Aspect, portrait modelpack.Portrait) (drawing, error) {
	size, err := jpeg.DecodeConfig(strings.NewReader(string(portrait.JPEG)))
	d, pose := drawing{Views: a.Views, JPEG: portrait.JPEG, Width: size.Width, Height: size.Height}, portrait.Pose.Pose()
	polygon := func(places ...pom.Place) (points string) {
		for _, u := range places {
			z := pose.Place(u.Complex())
			points += fmt.Sprintf("%.1f,%.1f ", real(z), imag(z))
		}
		return points
	}
	d.Outline = polygon(a.Outline...)
	tenths := func(x float64) float64 { return math.Round(10*x) / 10 }
	for i := range a.Parts {
		part := pose.Then(a.Parts[i].Pose())
		tip := part.Place(0.5)
		d.Parts = append(d.Parts, mark{
			X: tenths(real(part.At)), Y: tenths(imag(part.At)), Radius: tenths(cmplx.Abs(tip - part.At)), TipX: tenths(real(tip)), TipY: tenths(imag(tip)),
			Hue: 300 * i / len(a.Parts), Seen: int(100 * a.Parts[i].Seen),
		})
		if i >= 2 {
			d.Triplets = append(d.Triplets, polygon(a.Parts[i-2].At, a.Parts[i-1].At, a.Parts[i].At))
		}
	}
	return d, err
}
