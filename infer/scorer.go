package infer

import (
	"math"
	"slices"

	"turnsight/features"
	"turnsight/internal/simd"
)

const (
	// shortlist is how many aspects, and about how many views, get a second look.
	// Where that look has half of the say or more, longlist gained a point on the development splits.
	shortlist, longlist = 12, 32
	// maxLooks bounds the views aligned when aspects hold many.
	maxLooks = 32
	// reachRatio is how many times the best deviance an aspect may have and still win.
	reachRatio = 2.5
	// decisiveness turns the log of a view's distance into a log likelihood, so
	// that views within about 5% of each other share the vote. Real views have
	// heavier tails than the density's, which is why the distance's log is used.
	decisiveness = 20
	// sizePerFit is the change in log size that may come with a unit of template distance, as an object turns.
	sizePerFit = 1
	// mirrorRatio is how many times better a handed class's mirror image must fit to rule the class out.
	mirrorRatio = 1.7
)

// Finding is what one descriptor says, before any threshold.
type Finding struct {
	// Class indexes Classes, and View is its view that fits best.
	Class int
	View  *View
	Angle float32
	// Lead is the log odds of Class against all others, before calibration.
	Lead float32
	// Deviance is from the class's nearest aspect. Direct and Mirrored are from its nearest templates.
	Deviance, Direct, Mirrored float32
	// SizeGap is the difference in log size from View that a difference of pose does not explain.
	SizeGap float32
	// RunnerUp is the next class, or -1 if there is no other.
	RunnerUp int
}

// Scorer compares descriptors with a model. It serves one goroutine.
type Scorer struct {
	model     *Model
	listed    int // aspects that get a second look
	aligner   features.Aligner
	point     point
	powers    [2 * MaxDimensions]float32
	deviances []float32
	// estimated says that deviances holds the index's estimates, except for the aspects that nearestIn has returned.
	estimated  bool
	candidates []int32
	nearest    []int // aspects, best first
	seen       []int // aspects whose views have all been aligned
	// contenders are the classes of the nearest aspects; after Score, best first.
	contenders []contender
}

type contender struct {
	Finding
	score  float32 // log likelihood
	aspect int     // the class's nearest
}

// NewScorer returns a Scorer for m.
func NewScorer(m *Model) *Scorer {
	listed := shortlist
	if m.Scoring.SecondLook >= 0.5 {
		listed = longlist
	}
	var candidates []int32
	if m.index != nil {
		candidates = make([]int32, 0, len(m.aspects))
	}
	return &Scorer{
		model: m, listed: listed, deviances: make([]float32, simd.RoundUp(len(m.aspects), indexBlock)), candidates: candidates,
		nearest: make([]int, 0, longlist+1), seen: make([]int, 0, longlist+1),
		contenders: make([]contender, 0, longlist+1),
	}
}

// Score finds the best class: the mixtures make a shortlist, and the templates take a second look at it.
func (s *Scorer) Score(d *features.Descriptor) Finding {
	s.measure(d)
	s.pickNearest()
	s.lookAgain(d)

	for i := range s.contenders {
		c := &s.contenders[i]
		c.score -= decisiveness * max(log(s.model.mirrorExcess(&c.Finding)), 0)
		for j := i; j > 0 && s.contenders[j].score > s.contenders[j-1].score; j-- {
			s.contenders[j], s.contenders[j-1] = s.contenders[j-1], s.contenders[j]
		}
	}
	best := s.contenders[0].Finding
	s.lookWider(&best, d)
	best.SizeGap = max(d.Size-best.View.Size, best.View.Size-d.Size) - sizePerFit*max(best.Direct-2*s.model.Scoring.TemplateNoise, 0)
	best.Lead, best.RunnerUp = maxLead, -1
	if len(s.contenders) > 1 {
		others := s.contenders[1].score
		for _, c := range s.contenders[2:] {
			others = logAdd(others, c.score)
		}
		best.Lead, best.RunnerUp = min(s.contenders[0].score-others, maxLead), s.contenders[1].Class
	}
	return best
}

// maxLead stands for certainty.
const maxLead = 100

// lookAgain scores the classes of the nearest aspects.
func (s *Scorer) lookAgain(d *features.Descriptor) {
	scoring := &s.model.Scoring
	s.contenders, s.seen = s.contenders[:0], s.seen[:0]
	reach := reachRatio * (s.deviances[s.nearest[0]] + scoring.Noise)
	looks := 0
	for rank, k := range s.nearest {
		a, deviance := &s.model.aspects[k], min(max(s.deviances[k], 0), largest)
		inReach := rank == 0 || deviance+scoring.Noise <= reach && looks < s.listed
		if !inReach && len(s.contenders) > 1 {
			break
		}
		c, isNew := s.contender(k, deviance)
		if !inReach && !isNew {
			continue
		}
		views := a.views[:min(len(a.views), max(maxLooks-looks, 1))]
		if !inReach {
			views = views[:1] // Enough to say how far behind the runner-up is.
		}
		prior := a.logPrior - decisiveness*(1-scoring.SecondLook)*log(deviance+scoring.Noise)
		for i := range views {
			c.score = logAdd(c.score, prior-decisiveness*scoring.SecondLook*log(s.align(&c.Finding, d, &views[i])+scoring.TemplateNoise))
		}
		if looks += len(views); len(views) == len(a.views) {
			s.seen = append(s.seen, k)
		}
	}
}

// lookWider searches more of the winner's views, unless one fits already. The
// mixtures are made to tell classes apart, and may not rank a class's own views well.
func (s *Scorer) lookWider(f *Finding, d *features.Descriptor) {
	looks := 0
	for _, k := range s.nearestIn(s.nearest[:0], s.listed, s.model.firstAspect[f.Class], s.model.firstAspect[f.Class+1]) {
		if f.Direct <= s.model.Scoring.TemplateNoise/2 {
			return
		}
		if slices.Contains(s.seen, k) {
			continue
		}
		for i := 0; i < len(s.model.aspects[k].views) && looks < maxLooks; i, looks = i+1, looks+1 {
			s.align(f, d, &s.model.aspects[k].views[i])
		}
	}
}

// align notes how d fits a view of f's class, and returns the better of its two
// fits: a mirrored view stands in for a far side that was perhaps never shown.
func (s *Scorer) align(f *Finding, d *features.Descriptor, view *View) float32 {
	match := s.aligner.Align(&d.Template, view.Template)
	if f.View == nil || match.Distance < f.Direct {
		f.Direct, f.View, f.Angle = match.Distance, view, match.Angle
	}
	f.Mirrored = min(f.Mirrored, match.Mirrored)
	return min(match.Distance, match.Mirrored)
}

// contender returns the entry for an aspect's class, and whether it had to be made.
func (s *Scorer) contender(aspect int, deviance float32) (*contender, bool) {
	class := s.model.aspects[aspect].class
	for i := range s.contenders {
		if s.contenders[i].Class == class {
			return &s.contenders[i], false
		}
	}
	s.contenders = append(s.contenders, contender{Finding{Class: class, Deviance: deviance, Direct: largest, Mirrored: largest}, -largest, aspect})
	return &s.contenders[len(s.contenders)-1], true
}

func logAdd(a, b float32) float32 {
	if gap := max(a-b, b-a); gap < 16 {
		return max(a, b) + float32(math.Log(1+math.Exp(float64(-gap))))
	}
	return max(a, b)
}
