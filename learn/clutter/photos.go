package clutter

import (
	"cmp"
	"math"
	"slices"

	"turnsight/frame"
	"turnsight/pom"
)

// leastMembers is the fewest photos that make an aspect.
const leastMembers = 3

var (
	MaxAspects = 8
	// TripletSeeds is how many entries of the triplet vocabulary are tried for each aspect.
	TripletSeeds = 3
	// Every seed gets EarlyRounds of alignment, and the best gets LateRounds more. Then all aspects share out the photos, in FinalRounds.
	EarlyRounds, LateRounds, FinalRounds = 4, 3, 3
	// AspectPenalty is the share of the first aspect's gain that another must add.
	AspectPenalty = 0.2
	// LeastLead is how far above chance the middle member of an aspect must score.
	LeastLead = 1.0
	PhotoEM   = 1
	Negatives = 3
)

// fromPhotos pursues structure: it starts aspect after aspect on the photos that are not yet explained, until the score stops rising.
func (l *Learner) fromPhotos(photos []*picture) (aspects []Aspect, typical float64) {
	vocabulary := newVocabulary(photos, seeded(0))
	all := make([]int, len(photos))
	for i := range all {
		all[i] = i
	}
	var drafts []*draft
	for pool := slices.Clone(all); len(drafts) < MaxAspects && len(pool) >= leastMembers && l.ctx.Err() == nil; {
		if len(drafts) > 0 && mostGain*float64(len(pool)) < AspectPenalty*drafts[0].gain() {
			break
		}
		d := l.start(photos, pool, vocabulary)
		if d.lead() < LeastLead || len(drafts) > 0 && d.gain() < AspectPenalty*drafts[0].gain() {
			break
		}
		d.settled = true
		drafts, pool = append(drafts, d), slices.DeleteFunc(pool, func(i int) bool { return slices.Contains(d.members, i) })
	}
	for round := range FinalRounds {
		for _, d := range drafts {
			if round == 1 {
				l.reframe(d)
			}
			l.align(d, all, true, len(l.empty))
		}
		drafts = shareOut(drafts, all)
	}
	for _, d := range drafts {
		Log("final members %d chance %.2f lead %.2f", len(d.members), d.chance, d.lead())
		aspects, typical = append(aspects, l.finish(d)), typical+d.lead()/float64(len(drafts))
	}
	return aspects, typical
}

// start returns the best new aspect for a pool of photos.
func (l *Learner) start(photos []*picture, pool []int, v vocabulary) (best *draft) {
	for _, d := range l.seeds(photos, pool, v) {
		n := len(d.members)
		for round := range EarlyRounds {
			if round >= 2 {
				l.reframe(d)
			}
			l.align(d, pool, d.turned && round >= 1, earlyTrials)
			d.recruit(pool)
		}
		Log("seed of %d: members %d of %d, chance %.2f lead %.2f gain %.0f half %.1f", n, len(d.members), len(pool), d.chance, d.lead(), d.gain(), d.half)
		if best == nil || d.gain() > best.gain() {
			best = d
		}
		if best.gain() > 0.9*mostGain*float64(len(pool)) {
			break // No other seed could do much better.
		}
	}
	for round := range LateRounds {
		if round == 0 {
			l.reframe(best)
		}
		l.align(best, pool, true, earlyTrials)
		best.recruit(pool)
	}
	d := best
	Log("  best: members %d of %d, chance %.2f lead %.2f gain %.0f half %.1f", len(d.members), len(pool), d.chance, d.lead(), d.gain(), d.half)
	return best
}

// seeds returns the ways to start an aspect: from the middles of the photos, and from the most frequent triplets.
func (l *Learner) seeds(photos []*picture, pool []int, v vocabulary) (drafts []*draft) {
	const side = 11
	start := func() *draft {
		drafts = append(drafts, &draft{photos: photos, window: l.rectangle(side, side), half: complex(side/2, side/2), placings: make([]placing, len(photos))})
		return drafts[len(drafts)-1]
	}
	// People mostly hold a camera upright and point it at the object.
	centred := start()
	var pictures []*picture
	for _, i := range pool {
		p := photos[i]
		pictures, centred.members = append(pictures, p), append(centred.members, i)
		centred.placings[i].Pose = pom.Pose{At: complex(float64(p.Width)/2, float64(p.Height)/2), Axis: complex(math.Sqrt(float64(p.Width*p.Height))/(side+2), 0)}
	}
	var used [][]spotted
	for _, found := range v.frequentTriplets(pictures) {
		if len(used) == TripletSeeds {
			break
		}
		if slices.ContainsFunc(used, func(other []spotted) bool { return shared(found, other) }) {
			continue
		}
		used = append(used, found)
		d := start()
		for _, s := range found {
			d.members, d.placings[pool[s.picture]].Pose = append(d.members, pool[s.picture]), s.pose
		}
		l.reframe(d)
	}
	return drafts
}

// shared reports whether two triplets are often seen in the same pictures, and so probably on the same object.
func shared(a, b []spotted) bool {
	both := 0
	for _, s := range a {
		if slices.ContainsFunc(b, func(t spotted) bool { return s.picture == t.picture }) {
			both++
		}
	}
	return 3*both > len(a)
}

var (
	// ChanceScale is the scale of the Gumbel distribution that the best score in an empty scene follows.
	ChanceScale = 0.55
	// Impurity is the share of the members that may be expected to hold no object.
	Impurity = 0.04
)

// shareOut gives each photo to the aspect that explains it best, if any does, and drops the aspects that are left with too few.
func shareOut(drafts []*draft, all []int) []*draft {
	if len(drafts) == 0 {
		return nil
	}
	best, scores := make([]*draft, len(all)), make([]float64, len(all))
	empty := 1.0
	for _, i := range all {
		best[i] = slices.MaxFunc(drafts, func(a, b *draft) int { return cmp.Compare(a.above(i), b.above(i)) })
		if scores[i] = best[i].above(i); scores[i] < 0 {
			empty += 2 // Half the empty photos score below chance.
		}
	}
	for _, d := range drafts {
		d.members = nil
	}
	// The more photos seem to be empty, the more a photo must score to be trusted.
	ranked := slices.SortedStableFunc(slices.Values(all), func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	n := len(ranked)
	for n > 0 && (scores[ranked[n-1]] < Luck/2 || empty*math.Ln2*math.Exp(-scores[ranked[n-1]]/ChanceScale) > Impurity*float64(n)) {
		n--
	}
	for _, i := range ranked[:n] {
		best[i].members = append(best[i].members, i)
	}
	return slices.DeleteFunc(drafts, func(d *draft) bool { return len(d.members) < leastMembers })
}

// finish turns a draft into an aspect.
func (l *Learner) finish(d *draft) Aspect {
	examples := d.examples()
	// An object may be lighter or darker than what is behind it, whichever it was in the photos.
	flipped := make([]example, len(d.members)/Negatives)
	l.each(len(flipped), func(w *worker, job int) {
		i := d.members[job*Negatives]
		flipped[job] = l.scanExample(w, negative(d.photos[i].source.Frame), d.placings[i].Pose, d.holds)
	})
	l.fitTemplate(d)
	a := pom.Aspect{Parts: l.grow(l.workers[0], append(examples, flipped...), &general, PhotoEM, seeded(0)), Template: d.template}
	a.Template.Bias -= float32(d.chance)
	x, y := float32(real(d.half)), float32(imag(d.half))
	a.Outline = []pom.Place{{X: -x, Y: -y}, {X: x, Y: -y}, {X: x, Y: y}, {X: -x, Y: y}}
	for _, i := range d.members {
		a.Views = append(a.Views, d.photos[i].source.Name)
	}
	best, pose := d.photos[d.members[0]].source, d.placings[d.members[0]].Pose
	a.Size = float32(pose.Size() * best.Scale)
	return Aspect{a, portray(best.Frame, pose)}
}

func negative(f frame.Frame) frame.Frame {
	f = f.Clone()
	for i := range f.Pix {
		f.Pix[i] ^= 0xff
	}
	return f
}
