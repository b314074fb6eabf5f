package clutter

import (
	"math"
	"math/cmplx"
	"slices"

	"turnsight/internal/simd"
	"turnsight/pom"
)

const (
	// photoCells is about how many cells cover an object that is taught from photos, and margin how many lie beyond it each way.
	photoCells, margin = 190, 0.8
	// significant is the share of the strongest shared edges' power below which a place is not on the object.
	significant = 0.2
)

// rectangle returns the window of this shape, which is slow to make and so is kept.
func (l *Learner) rectangle(columns, rows int) *window {
	key := [2]int{columns, rows}
	if l.windows[key] == nil {
		l.windows[key] = newWindow(lattice(columns, rows), l.background.Cell, l.texture, &general)
	}
	return l.windows[key]
}

// reframe fits the window round the edges that the members share, and turns it upright.
func (l *Learner) reframe(d *draft) {
	var upright complex128
	for _, i := range d.members {
		upright += d.placings[i].Axis / complex(d.placings[i].Size(), 0)
	}
	d.turned = cmplx.Abs(upright) < 0.9*float64(len(d.members))
	turn := pom.Pose{Axis: cmplx.Rect(1, -cmplx.Phase(upright))}
	const side, strongest, mostAspect = 31, 8, 4
	shared := l.sharedEdges(d, turn, lattice(side, side))
	floor := significant * slices.Sorted(slices.Values(shared))[len(shared)-strongest]
	var columns, rows [side]float64
	for j, s := range shared {
		s = max(min(s-floor, 2*floor), 0)
		columns[j%side], rows[j/side] = columns[j%side]+s, rows[j/side]+s
	}
	left, right := span(columns[:])
	top, bottom := span(rows[:])
	wide, high := max(right-left, side/5, (bottom-top)/mostAspect), max(bottom-top, side/5, (right-left)/mostAspect)
	size := math.Sqrt(wide * high / photoCells)
	move := turn.Then(pom.Pose{At: complex((left+right-side)/2, (top+bottom-side)/2), Axis: complex(size, 0)})
	d.move(move)
	d.half = complex(wide/size/2, high/size/2)
	d.window = l.rectangle(int(math.Round(wide/size+2*margin)), int(math.Round(high/size+2*margin)))
}

// move gives the aspect a new frame, which has this pose in the old.
func (d *draft) move(to pom.Pose) {
	for i := range d.placings {
		d.placings[i].Pose = d.placings[i].Then(to)
	}
	for i := range d.decoys {
		d.decoys[i].Pose = d.decoys[i].Then(to)
	}
}

// symmetry is the share of its own score that a symmetric aspect's mirror image reaches. Vehicles from the side stay under it.
const symmetry = 0.8

// findSymmetry looks for an upright axis about which the aspect is its own mirror image, as a face is. Each photo then teaches twice.
func (l *Learner) findSymmetry(d *draft) {
	axes := lattice(13, 5)
	pose := func(u pom.Place) pom.Pose {
		return pom.Pose{At: complex(float64(u.X)/4, 0), Axis: cmplx.Rect(1, float64(u.Y)/25)}
	}
	shares := make([]float64, len(axes))
	l.each(len(axes), func(w *worker, job int) {
		mean := make([]simd.Cell, len(d.window.places))
		for _, i := range d.members {
			addCells(mean, w.checker.Window(&d.photos[i].Pyramid, d.placings[i].Then(pose(axes[job])), d.window.places), 1/float32(len(d.members)))
		}
		t := d.window.template(mean)
		shares[job] = float64((simd.Weigh(d.window.mirror(mean), t.Weights) + t.Bias) / (simd.Weigh(mean, t.Weights) + t.Bias))
	})
	best := slices.Max(shares)
	if d.symmetric = best > symmetry; d.symmetric {
		d.move(pose(axes[slices.Index(shares, best)]))
	}
}

// sharedEdges returns the power of the members' mean edge at each place, less what chance would give.
func (l *Learner) sharedEdges(d *draft, turn pom.Pose, places []pom.Place) []float64 {
	n := float32(len(d.members))
	mean, squares := make([]simd.Cell, len(places)), make([]float32, len(places))
	for _, i := range d.members {
		cells := l.workers[0].checker.Window(&d.photos[i].Pyramid, d.placings[i].Then(turn), places)
		addCells(mean, cells, 1/n)
		for j := range cells {
			squares[j] += edgePower(&cells[j]) / n
		}
	}
	shared := make([]float64, len(places))
	for j := range shared {
		shared[j] = float64((n*edgePower(&mean[j]) - squares[j]) / (n - 1))
	}
	return shared
}

// edgePower is the squared length of a cell's first harmonics.
func edgePower(c *simd.Cell) (sum float32) {
	for order := 1; order <= 4; order++ {
		sum += c[order]*c[order] + c[simd.Lanes+order]*c[simd.Lanes+order]
	}
	return sum
}

// span returns the range that holds all but the ends of a histogram's weight.
func span(weights []float64) (from, to float64) {
	total := 1e-9
	for _, w := range weights {
		total += w
	}
	quantile := func(q float64) float64 {
		left := q * total
		for i, w := range weights {
			if left < w {
				return float64(i) + left/w
			}
			left -= w
		}
		return q * float64(len(weights))
	}
	return quantile(0.02), quantile(0.98)
}
