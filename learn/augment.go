package learn

import (
	"math"
	"math/rand/v2"

	"turnsight/frame"
)

// How far a copy may stray from its view: what a fixed station sees from day to day.
const (
	maxGain      = 0.22 // log of the exposure
	maxCast      = 0.13 // log of each channel's gain
	maxGamma     = 0.1  // log
	maxSlant     = 0.12 // change of light from the middle to the edge
	maxStretch   = 0.06 // log of the aspect ratio, as from a slight tilt
	maxBulge     = 0.05 // shift of the middle against the outline, in half widths, as from a slight turn
	maxGrowth    = 0.03 // log of the size, as from lying nearer the camera
	maxBlur      = 0.3  // log of the resolution lost
	maxSharpen   = 0.15 // log of the resolution gained
	maxNoise     = 4.0  // levels
	maxTolerance = 0.4  // log of the segmenter's thresholds
)

// sparseStretch takes the place of maxStretch where a turn was shown in only four
// to six steps, so that copies must stand in for the foreshortening between them.
const sparseStretch = 0.2

// stretchFor returns how far the copies of these objects may be stretched.
func stretchFor(objects [][]*taught) float64 {
	const mostSteps = 6
	counts := make([]float32, len(objects))
	for i, views := range objects {
		counts[i] = float32(len(views))
	}
	if steps := quantile(counts, 0.5); steps > maxFaces && steps <= mostSteps {
		return sparseStretch
	}
	return maxStretch
}

// variation is one way in which a view could have come out. The zero value changes nothing.
type variation struct {
	// These are logs, or angles in radians.
	angle, zoom, growth, stretch, stretchAngle float64
	gains                                      [frame.Channels]float64
	gamma, tolerance                           float64

	bulge, slantX, slantY, noise float64
	noiseAt                      int
	// resegment has the outline found again, and not taken from the cutout.
	resegment bool
}

type dice struct{ *rand.Rand }

func (d dice) within(limit float64) float64 { return limit * (2*d.Float64() - 1) }

// sameObject returns a variation that should not change the answer.
func (d dice) sameObject(stretch float64) variation {
	v := variation{
		angle: d.within(math.Pi), zoom: maxSharpen - (maxSharpen+maxBlur)*d.Float64(), growth: d.within(maxGrowth),
		stretch: d.within(stretch), stretchAngle: d.within(math.Pi), bulge: d.within(maxBulge),
		gamma: d.within(maxGamma), slantX: d.within(maxSlant), slantY: d.within(maxSlant),
		noise: max(0, d.within(maxNoise)), noiseAt: d.IntN(grainStarts),
		tolerance: d.within(maxTolerance), resegment: d.IntN(2) == 0,
	}
	gain := d.within(maxGain)
	for c := range v.gains {
		v.gains[c] = gain + d.within(maxCast)
	}
	return v
}

// otherObject returns a variation that makes a stranger of a view. With few
// classes, strangers like these show the projection where to look.
func (d dice) otherObject() variation {
	const exaggeration = 6
	v := variation{
		angle: d.within(math.Pi), stretchAngle: d.within(math.Pi),
		stretch: d.within(exaggeration * maxStretch), bulge: d.within(exaggeration * maxBulge),
		gamma: d.within(exaggeration * maxGamma), slantX: d.within(exaggeration * maxSlant), slantY: d.within(exaggeration * maxSlant),
	}
	for c := range v.gains {
		v.gains[c] = d.within(exaggeration * maxCast / 2)
	}
	return v
}
