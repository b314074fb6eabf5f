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

const (
	maxAspects = 8
	// tripletSeeds is how many entries of the triplet vocabulary are tried for each aspect.
	tripletSeeds = 3
	// Every seed gets earlyRounds of alignment, and the best gets lateRounds more. Then all aspects share out the photos, in finalRounds.
	earlyRounds, lateRounds, finalRounds = 4, 3, 3
	// aspectPenalty is the share of the first aspect's gain that another must add.
	aspectPenalty = 0.2
	// leastLead is how far above chance the middle member of an aspect must score.
	leastLead = 1.5
	// emRounds follow the pursuit of a chain, which starts it near its best.
	emRounds = 1
	// One member in negatives also teaches the chain as a negative.
	negatives = 3
)

// fromPhotos pursues structure: it starts aspect after aspect on the photos that are not yet explained, until the score stops rising.
func (l *Learner) fromPhotos(photos []*picture) (aspects []Aspect, typical float64) {
	vocabulary := newVocabulary(photos, seeded(0))
	all := make([]int, len(photos))
	for i := range all {
		all[i] = i
	}
	var drafts []*draft
	for pool := slices.Clone(all); len(drafts) < maxAspects && len(pool) >= leastMembers && l.ctx.Err() == nil; {
		if len(drafts) > 0 && mostGain*float64(len(pool)) < aspectPenalty*drafts[0].gain() {
			break
		}
		d := l.start(photos, pool, vocabulary)
		if d.lead() < leastLead || len(drafts) > 0 && d.gain() < aspectPenalty*drafts[0].gain() {
			break
		}
		d.settled = true
		drafts, pool = append(drafts, d), slices.DeleteFunc(pool, func(i int) bool { return slices.Contains(d.members, i) })
	}
	empty := 0.0
	for round := range finalRounds {
		for _, d := range drafts {
			if round == 1 {
				l.reframe(d)
				l.findSymmetry(d)
			}
			l.align(d, all, true, min(len(l.empty), finalTrials))
		}
		drafts, empty = shareOut(drafts, all, empty)
	}
	for _, d := range drafts {
		aspects, typical = append(aspects, l.finish(d)), typical+d.lead()/float64(len(drafts))
	}
	return aspects, typical
}

// start returns the best new aspect for a pool of photos.
func (l *Learner) start(photos []*picture, pool []int, v vocabulary) (best *draft) {
	for _, d := range l.seeds(photos, pool, v) {
		for round := range earlyRounds {
			if round >= 2 {
				l.reframe(d)
			}
			l.align(d, pool, d.turned && round >= 1, earlyTrials)
			d.recruit(pool)
		}
		if best == nil || d.gain() > best.gain() {
			best = d
		}
		if best.gain() > 0.9*mostGain*float64(len(pool)) {
			break // No other seed could do much better.
		}
	}
	l.reframe(best)
	for range lateRounds {
		l.align(best, pool, true, earlyTrials)
		best.recruit(pool)
	}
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
		if len(used) == tripletSeeds {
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

const (
	// chanceScale is the scale of the Gumbel distribution that the best score in an empty scene follows.
	chanceScale = 0.55
	// impurity is the share of the members that may be expected to hold no object.
	impurity = 0.04
)

// shareOut gives each photo to the aspect that explains it best, if any does, and drops the aspects that are left with too few.
// It also raises the estimate of how many photos hold no object, which must not fall as those that were let in draw others after them.
func shareOut(drafts []*draft, all []int, empty float64) ([]*draft, float64) {
	if len(drafts) == 0 {
		return nil, 0
	}
	best, scores := make([]*draft, len(all)), make([]float64, len(all))
	seemEmpty := 1.0
	for _, i := range all {
		best[i] = slices.MaxFunc(drafts, func(a, b *draft) int { return cmp.Compare(a.above(i), b.above(i)) })
		if scores[i] = best[i].above(i); scores[i] < luck {
			seemEmpty += 1.2 // Five empty photos in six score less.
		}
	}
	for _, d := range drafts {
		d.members = nil
	}
	empty = max(empty, seemEmpty)
	// The more photos seem to be empty, the more a photo must score to be trusted.
	ranked := slices.SortedStableFunc(slices.Values(all), func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	n := len(ranked)
	for n > 0 && (scores[ranked[n-1]] < luck/2 || empty*math.Ln2*math.Exp(-scores[ranked[n-1]]/chanceScale) > impurity*float64(n)) {
		n--
	}
	for _, i := range ranked[:n] {
		best[i].members = append(best[i].members, i)
	}
	return slices.DeleteFunc(drafts, func(d *draft) bool { return len(d.members) < leastMembers }), empty
}

// finish turns a draft into an aspect.
func (l *Learner) finish(d *draft) Aspect {
	examples := d.examples()
	// An object may be lighter or darker than what is behind it, whichever it was in the photos.
	flipped := make([]example, len(d.members)/negatives)
	l.each(len(flipped), func(w *worker, job int) {
		i := d.members[job*negatives]
		flipped[job] = l.scanExample(w, negative(d.photos[i].source.Frame), d.placings[i].Pose, d.holds)
	})
	d.decoys = append(d.decoys, slices.Concat(d.spare...)...)
	l.fitTemplate(d)
	a := pom.Aspect{Parts: l.grow(l.workers[0], append(examples, flipped...), &general, emRounds, seeded(0)), Template: d.template}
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
