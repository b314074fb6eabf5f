package station

import (
	"math"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/infer"
)

// blank stands in for the model until one is taught. To it every object is a stranger.
type blank struct{ sightings []infer.Sighting }

func (*blank) Find(f frame.Frame, plain infer.Finder) []frame.Region { return plain.Find(f) }

func (b *blank) Recognise(f frame.Frame, regions []frame.Region) []infer.Sighting {
	b.sightings = b.sightings[:0]
	for i := range regions {
		r := &regions[i]
		b.sightings = append(b.sightings, infer.Sighting{
			Answer: infer.Answer{Nearest: infer.Unknown, Novelty: math.MaxFloat32}, Symmetry: 1,
			Box: r.Box, Centre: r.Centre, Area: r.Area, Edges: r.Edges, Cut: r.Cut, Colour: features.MeanColour(f, r),
		})
	}
	return b.sightings
}
