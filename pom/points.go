package pom

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"turnsight/frame"
	"turnsight/internal/simd"
	"turnsight/internal/spread"
)

// Detector names a way to pick interest points.
type Detector string

// The detectors.
const (
	// Blobs takes the places that differ most from their surroundings, in luma or in colour.
	Blobs Detector = "blobs"
	// Entropy is Kadir and Brady's saliency.
	Entropy Detector = "entropy"
)

const (
	// blobReach is how many steps of the grid lie between a blob's centre and its surroundings: one cell.
	blobReach = 2
	// blobColour is the weight of a chroma's contrast beside luma's.
	blobColour = 0.5
	// leastBlob is the least Laplacian of a blob, in grey levels. A camera's noise stays under it.
	leastBlob = 8
	// peakQuota is how many peaks a level keeps for each cell along its side. That gives about 1,200 points at 320x240, and more found no more objects.
	peakQuota = 3
	// A peak gives up to mostTurns points, for the directions that reach secondPeak of the strongest.
	mostTurns, secondPeak = 2, 0.7
)

// Scene is a picture made ready for matching.
type Scene struct {
	Pyramid
	// Points are the interest points. The size of one is that of its descriptor's cells.
	Points []Pose
	// Descriptors has a row for each point.
	Descriptors simd.Matrix
}

// Scanner finds and describes interest points. One goroutine may call it at a time.
type Scanner struct {
	Detector Detector
	// MaxPixels, if not zero, takes the place of the constant. Cores is how many it may use.
	MaxPixels, Cores int

	focus *focus
	builder
	spotters []*spotter
	// found has each level's points.
	found [][]Pose
}

// spotter is the memory of one goroutine.
type spotter struct {
	describer
	saliency plane
	entropy  entropyMeter
	peaks    []peak
	sorted   []float32
}

// Scan fills scene from f, reusing its memory. The points come in order of size.
func (s *Scanner) Scan(scene *Scene, f frame.Frame) {
	for len(s.spotters) < max(s.Cores, 1) {
		s.spotters = append(s.spotters, new(spotter))
	}
	s.shrink(&scene.Pyramid, f, cmp.Or(s.MaxPixels, MaxPixels), s.spotters)
	s.found = lengthened(s.found, len(scene.levels))
	spread.Each(s.spotters, len(scene.levels), func(spotter *spotter, i int) {
		s.stages[i].fill(&scene.levels[i])
		s.found[i] = spotter.detect(s.found[i][:0], s, &s.stages[i], scene.levels[i:i+1])
	})
	scene.Points = scene.Points[:0]
	for _, points := range s.found {
		scene.Points = append(scene.Points, points...)
	}
	n := len(scene.Points)
	scene.Descriptors = simd.Dense(simd.Sized(scene.Descriptors.Data, n*DescriptorLength), n, DescriptorLength)
	const batch = 128
	spread.Each(s.spotters, (n+batch-1)/batch, func(spotter *spotter, job int) {
		for i := job * batch; i < min((job+1)*batch, n); i++ {
			spotter.Describe(scene.Descriptors.Row(i), &scene.Pyramid, scene.Points[i])
		}
	})
}

type peak struct{ x, y, height float32 }

// detect adds a level's points. Each level keeps its own, since like objects differ too much to agree on one best size.
// It reads that level alone, since the others may not be filled yet.
func (s *spotter) detect(points []Pose, scanner *Scanner, stage *stage, alone []level) []Pose {
	l := &alone[0]
	s.saliency.resize(l.width, l.height)
	least := float32(leastBlob * leastBlob)
	if scanner.Detector == Entropy {
		s.entropy.measure(&s.saliency, &stage.image[0])
		least = leastSaliency
	} else {
		measureBlobs(&s.saliency, &stage.pooled)
	}
	s.findPeaks(least)
	perCell := float64(peakQuota)
	if scanner.focus != nil {
		perCell = scanner.focus.quota
	}
	// The quota grows with a level's side and not its area: coarse levels keep every peak, and fine ones the best.
	if quota := int(perCell * math.Sqrt(float64(l.width*l.height)) / 2); len(s.peaks) > quota {
		for i := range s.peaks {
			s.peaks[i].height *= scanner.priority(l, int(s.peaks[i].x+0.5), int(s.peaks[i].y+0.5))
		}
		s.sorted = s.sorted[:0]
		for _, p := range s.peaks {
			s.sorted = append(s.sorted, p.height)
		}
		slices.Sort(s.sorted)
		least = s.sorted[len(s.sorted)-quota]
		s.peaks = slices.DeleteFunc(s.peaks, func(p peak) bool { return p.height < least })
		s.peaks = s.peaks[:quota] // A regular pattern has many peaks of one height.
	}
	for _, p := range s.peaks {
		at := complex(float64((p.x+0.5)/l.zoomX), float64((p.y+0.5)/l.zoomY))
		points = s.orient(points, &Pyramid{levels: alone}, Pose{at, complex(l.size, 0)})
	}
	return points
}

// priority scales the height of a peak that competes for a level's quota.
func (s *Scanner) priority(l *level, x, y int) float32 {
	x, y = min(x, l.width-2), min(y, l.height-2)
	priority := float32(1)
	if s.Detector != Entropy {
		// A blob counts by its contrast beside the edges around it, so that a bold backdrop cannot take a soft object's share.
		edge := l.cells[y*l.width+x][simd.CellEdge] + edgeFloor
		priority /= edge * edge
	}
	if s.focus != nil {
		priority *= s.focus.at(l, x, y)
	}
	return priority
}

// measureBlobs writes the squared Laplacian of the colours.
func measureBlobs(out *plane, pooled *colours) {
	width, r := out.width, blobReach
	for y := range out.Rows {
		row := out.Row(y)[:width]
		clear(row)
		for c := range pooled {
			p, weight := &pooled[c], float32(1)
			if c > 0 {
				weight = blobColour
			}
			up, middle, down := p.Row(max(y-r, 0))[:width], p.Row(y)[:width], p.Row(min(y+r, out.Rows-1))[:width]
			for x, centre := range middle {
				dx, dy := middle[max(x-r, 0)]+middle[min(x+r, width-1)]-2*centre, up[x]+down[x]-2*centre
				row[x] += weight * (dx + dy) * (dx + dy)
			}
		}
	}
}

// findPeaks lists the saliency's local maxima, placed between the grid's steps.
func (s *spotter) findPeaks(least float32) {
	s.peaks = s.peaks[:0]
	width := s.saliency.width
	for y := 1; y < s.saliency.Rows-1; y++ {
		up, row, down := s.saliency.Row(y - 1)[:width], s.saliency.Row(y)[:width], s.saliency.Row(y + 1)[:width]
		for x := 1; x < width-1; x++ {
			// Floats that are not negative order as their bits do, which compare without a branch.
			around := max(bits(row[x-1]), bits(row[x+1]), bits(up[x-1]), bits(up[x]), bits(up[x+1]), bits(down[x-1]), bits(down[x]), bits(down[x+1]), bits(least))
			if v := row[x]; bits(v) > around {
				s.peaks = append(s.peaks, peak{float32(x) + summit(row[x-1], v, row[x+1]), float32(y) + summit(up[x], v, down[x]), v})
			}
		}
	}
}

func bits(x float32) uint32 { return math.Float32bits(x) }

// summit returns where the parabola through three values peaks, from the middle one, which must be the highest.
func summit(before, middle, after float32) float32 {
	return 0.5 * (after - before) / (2*middle - before - after + 1e-12)
}

// directions is how many directions a point's gradients are counted in.
const directions = 32

var (
	// surroundings are the cells whose gradients give a point its direction.
	surroundings = []Place{{0, 0}, {0.9, 0}, {-0.9, 0}, {0, 0.9}, {0, -0.9}, {0.7, 0.7}, {-0.7, 0.7}, {0.7, -0.7}, {-0.7, -0.7}}
	// directionBins weighs the harmonics by a Gaussian, which smooths the histogram to about 20 degrees.
	directionBins = binning(directions, func(order float64) float64 { return math.Exp(-0.06 * order * order) })
	evenShares    = simd.Dense(slices.Repeat([]float32{1}, len(surroundings)), 1, len(surroundings))
)

// binning returns the matrix that turns a cell into a histogram of directions. The bin's shape is given by its Fourier series.
func binning(bins int, series func(order float64) float64) simd.Matrix {
	m := simd.NewMatrix(len(simd.Cell{}), bins)
	for bin := range bins {
		m.Row(simd.CellEdge)[bin] = 1 / float32(bins)
		for order := 1; order <= simd.Orders; order++ {
			z := cmplx.Rect(2*series(float64(order))/float64(bins), 2*math.Pi*float64(order*bin)/float64(bins))
			m.Row(order)[bin], m.Row(simd.Lanes + order)[bin] = float32(real(z)), float32(imag(z))
		}
	}
	return m
}

// orient adds a point for each of the leading directions of the gradients around an upright one.
func (d *describer) orient(points []Pose, p *Pyramid, upright Pose) []Pose {
	cells := d.cells[:len(surroundings)]
	d.sampler.Sample(cells, p, upright, surroundings)
	sum := simd.Dense(d.sum[:], 1, len(d.sum))
	simd.Multiply(sum, evenShares, simd.Dense(Floats(cells), len(cells), len(d.sum)))
	simd.Multiply(simd.Dense(d.histogram[:], 1, directions), sum, directionBins)
	var leading [3]struct{ height, bin float32 }
	for i, v := range &d.histogram {
		if before, after := d.histogram[(i+directions-1)%directions], d.histogram[(i+1)%directions]; v > before && v >= after && v > leading[2].height {
			leading[2].height, leading[2].bin = v, float32(i)+summit(before, v, after)
			for j := 2; j > 0 && v > leading[j-1].height; j-- {
				leading[j], leading[j-1] = leading[j-1], leading[j]
			}
		}
	}
	for _, l := range leading[:mostTurns] {
		if l.height > secondPeak*leading[0].height {
			points = append(points, Pose{upright.At, cmplx.Rect(real(upright.Axis), 2*math.Pi/directions*float64(l.bin))})
		}
	}
	return points
}
