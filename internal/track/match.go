package track

import (
	"cmp"
	"slices"

	"turnsight/frame"
	"turnsight/infer"
)

const (
	// reach, in object sizes, is how far from its expected path an object is looked for.
	reach = 0.5
	// leap is the reach while the speed is not known: a fast belt moves a part several lengths a frame.
	leap = 3
	// insideShare of a box must lie in another to be inside it, which allows for an error in the prediction.
	insideShare = 0.6
	// pieceGap, in sizes of the smaller, is the widest crack that a highlight or a faint band makes in a mask.
	pieceGap = 0.25
	// coverRatio is how many times an object's area a cut sighting must have to be something lying over it.
	coverRatio = 1.3
)

// pair is a sighting that a track might own.
type pair struct {
	track    *track
	sighting int
	cost     float64
}

// match gives every sighting an owner, trying the simplest explanation first.
func (t *Tracker) match(f frame.Frame, sightings []infer.Sighting) {
	t.owners = append(t.owners[:0], make([]*track, len(sightings))...)
	t.findPairs(sightings)
	t.claim(sightings, (*track).alike)
	for i := range sightings {
		if !inClutter(&sightings[i]) { // where neighbours never merge
			t.findCovered(i, &sightings[i])
		}
	}
	for _, tr := range t.tracks {
		t.findPieces(tr, sightings)
	}
	t.claim(sightings, func(tr *track, s *infer.Sighting) bool {
		emerging := (!tr.everWhole || !tr.inPlace(tr.lastAt)) && colourChange(s, &tr.last) < abruptness*colourJump
		return (tr.near(s, 0) || emerging) && !tr.swappedFor(f, s)
	})
	for i := range sightings {
		if t.owners[i] == nil {
			t.owners[i] = t.begin(&sightings[i])
			t.findReplaced(t.owners[i])
			t.findPieces(t.owners[i], sightings)
		}
	}
	t.markApart(sightings)
}

// findPairs lists the sightings within each track's reach, best first.
func (t *Tracker) findPairs(sightings []infer.Sighting) {
	t.pairs = t.pairs[:0]
	for _, tr := range t.tracks {
		if tr.carried && share(tr.expected(), t.now.Bounds()) == 0 {
			continue // it has left, and must not take the part behind it
		}
		for i := range sightings {
			s, within := &sightings[i], reach
			if tr.hits == 1 && tr.was == seen && !tr.carried && (!s.Cut || !tr.last.Cut) {
				within = leap
			} else if tr.was == missing && !tr.inPlace(tr.lastAt) {
				within = 1 // it was last seen by its tail, and comes out head first
			}
			if tr.near(s, within) {
				distance := length(sub(middle(s.Box), middle(tr.expected()))) / max(size(s.Box), size(tr.last.Box))
				cost := distance + areaChange(s, &tr.last) + colourChange(s, &tr.last)/255
				if !tr.established() {
					cost += areaJump // a flicker must not take over from the track that it interrupted
				}
				if tr.reverses(s) {
					cost += leap // it is more likely the part behind
				}
				t.pairs = append(t.pairs, pair{tr, i, cost})
			}
		}
	}
	slices.SortStableFunc(t.pairs, func(a, b pair) int { return cmp.Compare(a.cost, b.cost) })
}

// near reports whether s lies within some object sizes of the way from where the
// track was to where it should be, for it may have stopped anywhere along it.
func (tr *track) near(s *infer.Sighting, sizes float64) bool {
	way := tr.expected()
	if !tr.carried {
		way = way.Union(tr.last.Box)
	}
	return way.Grow(int(sizes*tr.span)).Intersect(s.Box).Area() > 0
}

// claim joins free tracks to free sightings where accept agrees.
func (t *Tracker) claim(sightings []infer.Sighting, accept func(*track, *infer.Sighting) bool) {
	for _, p := range t.pairs {
		tr, s := p.track, &sightings[p.sighting]
		if tr.state == missing && t.owners[p.sighting] == nil && accept(tr, s) {
			tr.state, tr.sighting, t.owners[p.sighting] = seen, s, tr
		}
	}
}

// findCovered keeps alive the tracks that have become part of sighting i.
func (t *Tracker) findCovered(i int, s *infer.Sighting) {
	inside := func(tr *track) bool {
		return tr.state == missing && tr.established() &&
			share(tr.expected().Intersect(t.now.Bounds()), s.Box) >= insideShare
	}
	host := t.owners[i]
	var largest *track
	area := 0
	if host != nil {
		largest, area = host, host.last.Area
	}
	for _, tr := range t.tracks {
		if inside(tr) {
			area += tr.last.Area
			if largest == nil || tr.last.Area > largest.last.Area {
				largest = tr
			}
		}
	}
	if largest == nil {
		return
	}
	// The sighting must be nearer to their sum than to the largest alone.
	together := area > largest.last.Area && 2*s.Area > area+largest.last.Area
	for _, tr := range t.tracks {
		if !inside(tr) || (host != nil && host.replaces == tr.id && !s.Cut) {
			continue
		}
		handled := s.Cut && !tr.last.Cut && float64(s.Area) > coverRatio*float64(tr.last.Area)
		still := tr.was == covered && (s.Cut || (area > largest.last.Area && s.Area > tr.last.Area))
		switch {
		case !tr.everWhole && host != nil && !host.everWhole:
			tr.over, tr.record = true, Decision{} // one prong of a fork that is entering
		case !together && !handled && !still:
		case together && !s.Cut && !tr.apart && !tr.decided && (tr != largest || host != nil):
			tr.over, tr.record = true, Decision{} // it was a piece of the other all along
			largest.forget()
		case together && !s.Cut && !tr.apart && !tr.decided:
			tr.state, tr.sighting, t.owners[i] = seen, s, tr
		default:
			tr.state, tr.sighting = covered, s
			tr.offset = add(tr.offset, nudge(tr.expected(), s.Box, s.Edges))
			if t.owners[i] == nil {
				t.owners[i] = tr
			}
			t.owners[i].crowded = true
		}
	}
}

// findPieces gives a track the free sightings that are fragments of its object.
func (t *Tracker) findPieces(tr *track, sightings []infer.Sighting) {
	if tr.state == covered || tr.over {
		return
	}
	outline := tr.expected()
	if tr.state == seen {
		outline = outline.Union(tr.sighting.Box)
	}
	isPiece := func(i int) bool {
		s := &sightings[i]
		if inClutter(s) { // a second match of the same object
			return t.owners[i] == nil && share(s.Box, outline) >= insideShare && s.Nearest == tr.last.Nearest
		}
		return t.owners[i] == nil && s.Area < tr.last.Area && share(s.Box, outline) >= insideShare &&
			(!named(s) || s.Nearest == tr.last.Nearest && tr.last.Known())
	}
	var all frame.Box
	count := 0
	for i := range sightings {
		if isPiece(i) {
			if count++; count == 1 {
				all = sightings[i].Box
			}
			all = all.Union(sightings[i].Box)
		}
	}
	if tr.state == missing {
		if count < 2 || size(all) > (1+pieceGap)*size(outline) {
			return
		}
		tr.state = split
		tr.offset = add(tr.offset, travel(outline, all, all.Touching(t.now.Bounds()), frame.Point{}))
	}
	for i := range sightings {
		if isPiece(i) {
			t.owners[i] = tr
		}
	}
}

// findReplaced notes the missing track in whose place a new one has appeared, if any.
func (t *Tracker) findReplaced(next *track) {
	s := next.sighting
	for _, tr := range t.tracks {
		if b := tr.expected(); tr.state == missing && max(share(b, s.Box), share(s.Box, b)) >= insideShare/2 {
			next.replaces = tr.id
			sameColour := colourChange(s, &tr.last) < abruptness*colourJump && hueChange(s, &tr.last) < colourJump
			if sameColour && (tr.decided || !tr.steady()) {
				next.counted = tr.counted
			}
			return
		}
	}
}

// markApart notes the tracks that are too far from all others to be pieces of them.
func (t *Tracker) markApart(sightings []infer.Sighting) {
	for _, tr := range t.tracks {
		if tr.state != seen || tr.apart {
			continue
		}
		around := tr.sighting.Box.Grow(int(pieceGap*size(tr.sighting.Box)) + 1)
		tr.apart = true
		for i := range sightings {
			if t.owners[i] != tr && around.Intersect(sightings[i].Box).Area() > 0 {
				tr.apart = false
			}
		}
	}
}
