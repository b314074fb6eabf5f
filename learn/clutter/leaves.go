package clutter

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"turnsight/frame"
	"turnsight/pom"
)

// The size of a made-up scene.
const leavesWidth, leavesHeight = 320, 240

// leaves makes up a scene that holds no object, by the dead-leaves model: shapes of every size fall on
// one another. Its edges and colours have nearly the statistics of photographs.
// Some are scraps of the given photos, too small to show an object, which add real textures.
func leaves(rng *rand.Rand, scraps []frame.Frame) frame.Frame {
	f := frame.New(leavesWidth, leavesHeight)
	// A scene has a few colours and a leading direction, and is anything from bare to busy.
	palette := make([][frame.Channels]float64, 3+rng.IntN(10))
	vivid := 0.1 + 1.1*rng.Float64()
	for i := range palette {
		palette[i] = leafColour(rng, vivid)
	}
	grain, smallest, textured := 2*math.Pi*rng.Float64(), 2+6*rng.Float64(), 0.7*rng.Float64()
	count := int(12 * math.Pow(100, rng.Float64()))
	for i := range count {
		l := leaf{colour: palette[rng.IntN(len(palette))], slope: cmplx.Rect(0.5*rng.Float64()*rng.Float64(), 7*rng.Float64()), thin: 1}
		radius, angle := 2.0*leavesWidth, grain+math.Pi/2*float64(rng.IntN(2))
		if rng.IntN(2) == 0 {
			angle = 7 * rng.Float64()
		}
		if i > 0 {
			// Radii follow an inverse power law, and the larger tend to fall first.
			radius = min(smallest*math.Pow(float64(max(count, 300))/float64(i), 0.55)*math.Exp(0.6*rng.NormFloat64()), leavesHeight/2)
			l.round, l.thin = rng.IntN(5) < 2, math.Exp(-math.Abs(1.1*rng.NormFloat64()))
			if rng.IntN(6) == 0 {
				l.hollow = 0.5 + 0.45*rng.Float64()
			}
			if len(scraps) > 0 && rng.Float64() < textured {
				l.scrap = scraps[rng.IntN(len(scraps))]
				width, height := float64(l.scrap.Width), float64(l.scrap.Height)
				l.cut = pom.Pose{At: complex(width*rng.Float64(), height*rng.Float64()), Axis: cmplx.Rect(min(radius, scrapReach*min(width, height)), 7*rng.Float64())}
			}
		}
		for c, shade := 0, math.Exp(0.3*rng.NormFloat64()); c < frame.Channels; c++ {
			l.colour[c] *= shade
		}
		l.draw(f, pom.Pose{At: complex(leavesWidth*rng.Float64(), leavesHeight*rng.Float64()), Axis: cmplx.Rect(radius, angle)})
	}
	return f
}

// scrapReach is the most of a photo's shorter side that a scrap reaches from its centre.
const scrapReach = 0.14

func leafColour(rng *rand.Rand, vivid float64) (colour [frame.Channels]float64) {
	luma := 10 + 250*rng.Float64()
	// Things vary most from blue to orange, and less from green to purple.
	warm, green := vivid*(0.1+0.45*rng.NormFloat64()), vivid*0.22*rng.NormFloat64()
	if rng.IntN(4) == 0 {
		warm, green = 0, 0
	}
	return [...]float64{luma * (1 - warm - green), luma * (1 + green), luma * (1 + warm - green)}
}

// leaf is a shaded rectangle or ellipse, which reaches from -1 to 1 along its length.
type leaf struct {
	colour [frame.Channels]float64
	slope  complex128
	round  bool
	// thin is its width over its length, and hollow the size of its hole.
	thin, hollow float64
	// If it is a scrap of a photo, cut is its pose there.
	scrap frame.Frame
	cut   pom.Pose
}

func (l *leaf) draw(f frame.Frame, pose pom.Pose) {
	cos, sin := math.Abs(real(pose.Axis)), math.Abs(imag(pose.Axis))
	wide, high := cos+l.thin*sin+1, sin+l.thin*cos+1
	box := frame.Box{X: int(real(pose.At) - wide), Y: int(imag(pose.At) - high), W: int(2*wide) + 1, H: int(2*high) + 1}.Intersect(f.Bounds())
	inverse := pose.Inverse()
	for y := box.Y; y < box.Y+box.H; y++ {
		for x := box.X; x < box.X+box.W; x++ {
			u := inverse.Place(complex(float64(x), float64(y)))
			along, across := real(u)*real(u), imag(u)*imag(u)/(l.thin*l.thin)
			reach := max(along, across)
			if l.round {
				reach = along + across
			}
			switch {
			case reach > 1 || reach < l.hollow*l.hollow:
			case l.scrap.Pix != nil:
				at := l.cut.Place(u)
				*f.At(x, y) = *l.scrap.At(mirrored(int(math.Abs(real(at))), l.scrap.Width), mirrored(int(math.Abs(imag(at))), l.scrap.Height))
			default:
				shade := 1 + real(u*l.slope)
				for c, level := range l.colour {
					f.At(x, y)[c] = toByte(level * shade)
				}
			}
		}
	}
}

func toByte(x float64) uint8 { return uint8(min(max(int(x+0.5), 0), 255)) }
