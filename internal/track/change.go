package track

import (
	"math"

	"turnsight/frame"
	"turnsight/infer"
)

const (
	// steadyArea is the log ratio within which two masks have the same outline.
	steadyArea = 0.05
	// areaJump is a log ratio of areas: two thirds of that between an M8 and an M10 nut.
	areaJump = 0.3
	// colourJump is in levels of 255, well above what noise and exposure control do in one frame.
	colourJump = 16
	// shapeJump, in object sizes, is more than 10 degrees of turning do to the width or height of a box.
	shapeJump = 0.25
	// sideJump, in object sizes, is how far a side of a box moves before the outline is another.
	sideJump = 0.08
	// abruptness is how many times its recent pace a change must be to be a jump.
	// A long object that turns end on changes fast, but gathers speed first.
	abruptness = 2.5
	// paceDecay forgets that pace within a few frames.
	paceDecay = 0.7
	// cues counts the results of jumps.
	cues = 3
	// strangeNovelty is further from a known view than one frame of turning goes.
	strangeNovelty = 2.5
	// sureConfidence is the confidence at which one frame's class counts as a sign of identity.
	sureConfidence = 0.99
)

func areaChange(a, b *infer.Sighting) float64 {
	return math.Abs(math.Log(float64(a.Area) / float64(b.Area)))
}

// colourChange returns the largest difference in any channel.
func colourChange(a, b *infer.Sighting) float64 {
	var most float64
	for c := range a.Colour {
		most = max(most, math.Abs(float64(a.Colour[c]-b.Colour[c])))
	}
	return most
}

func named(s *infer.Sighting) bool { return !s.Cut && s.Known() && s.Confidence >= sureConfidence }

// inClutter reports whether s was found by its looks and not against a backdrop. Its name is then what can be relied
// on: its mask is a guess that changes with what lies behind it, and where nothing is found something may yet be.
func inClutter(s *infer.Sighting) bool { return s.Aspect > 0 }

// overlooked reports whether an object in clutter that was not found is plainly still there: one that is only
// just recognised comes and goes with the noise. A thin object changes less of its box by leaving.
func (tr *track) overlooked(f frame.Frame) bool {
	s := &tr.last
	return inClutter(s) && tr.established() && tr.swatch.change(f, s.Box) <= changedShare*float64(s.Area)/float64(s.Box.Area())
}

// alike reports whether s could be the next view of the track's object with nothing in the way.
func (tr *track) alike(s *infer.Sighting) bool {
	if s.Cut && tr.last.Cut && !tr.staysAtEdge() {
		return !tr.reverses(s) // arriving and leaving change both size and colour
	}
	for cue, jump := range jumps(s, &tr.last) {
		if jump >= min(max(abruptness*tr.pace[cue], 1), abruptness) {
			return false
		}
	}
	return !tr.renamed(s)
}

// reverses reports whether an object that was leaving would have turned back to be s.
func (tr *track) reverses(s *infer.Sighting) bool {
	return tr.everWhole && tr.last.Cut && !tr.inPlace(tr.lastAt) && dot(sub(middle(s.Box), middle(tr.last.Box)), tr.velocity) < 0
}

// jumps returns the changes of area, colour and box shape, each in units of a jump.
func jumps(a, b *infer.Sighting) [cues]float64 {
	if inClutter(a) && inClutter(b) && a.Nearest == b.Nearest {
		return [cues]float64{}
	}
	reshaped := max(math.Abs(float64(a.Box.W-b.Box.W)), math.Abs(float64(a.Box.H-b.Box.H)))
	return [cues]float64{areaChange(a, b) / areaJump, colourChange(a, b) / colourJump, reshaped / (shapeJump*size(b.Box) + 1)}
}

// renamed reports whether one sure answer, a class or a stranger, changes straight to
// another. An object that turns to an ambiguous side goes through doubt first.
func (tr *track) renamed(s *infer.Sighting) bool {
	strange := func(s *infer.Sighting) bool { return !s.Cut && s.Novelty >= strangeNovelty }
	if named(&tr.last) {
		return strange(s) || (named(s) && s.Nearest != tr.last.Nearest)
	}
	return strange(&tr.last) && named(s)
}

// sidesMoved counts the sides of s that are not where they were expected.
func (tr *track) sidesMoved(s *infer.Sighting, sizes float64) int {
	count := 0
	for _, shift := range sideShifts(tr.expected(), s.Box) {
		if math.Abs(shift) > sizes*size(tr.last.Box)+1 {
			count++
		}
	}
	return count
}

// swappedFor reports whether s, which is in the track's place and not alike, is
// another object. If not, it is the same one in other light, partly hidden or
// differently outlined.
func (tr *track) swappedFor(f frame.Frame, s *infer.Sighting) bool {
	recoloured := colourChange(s, &tr.last) >= colourJump
	switch {
	case inClutter(s) && tr.renamed(s): // objects overlap there, so one may come out just as another is lost
		return true
	case tr.last.Cut && !tr.everWhole && !tr.staysAtEdge(): // it is arriving
		return false
	case !tr.inPlace(tr.lastAt): // nobody swaps a moving part in plain view
		return tr.was != seen && !s.Cut && !tr.last.Cut && (tr.renamed(s) || (recoloured && tr.sidesMoved(s, sideJump) > 1))
	case tr.swatch.change(f, tr.expected()) <= changedShare+tr.turningAllows(s):
		return false
	case named(s) && named(&tr.last):
		return tr.renamed(s) || (recoloured && tr.sidesMoved(s, sideJump) > 0) || hueChange(s, &tr.last) >= colourJump
	}
	oneSideHidden := tr.sidesMoved(s, sideJump) == 1 && tr.sidesMoved(s, sideJump/2) == 1 && hueChange(s, &tr.last) < colourJump
	return !oneSideHidden
}

// turningAllows returns the share of its picture that the object changes by itself as it turns.
// That says nothing against a sure change of name.
func (tr *track) turningAllows(s *infer.Sighting) float64 {
	if tr.renamed(s) {
		return 0
	}
	return tr.stir
}

// hueChange is colourChange with the two made equally bright.
func hueChange(a, b *infer.Sighting) float64 {
	gain := (a.Colour[0] + a.Colour[1] + a.Colour[2] + 1) / (b.Colour[0] + b.Colour[1] + b.Colour[2] + 1)
	relit := infer.Sighting{Colour: [frame.Channels]float32{b.Colour[0] * gain, b.Colour[1] * gain, b.Colour[2] * gain}}
	return colourChange(a, &relit)
}
