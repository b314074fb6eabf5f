// Package infer turns the regions of a frame into class evidence, and the
// evidence from many views of one object into an answer.
package infer

import (
	"hash/crc32"

	"turnsight/frame"
)

// Reason says why an object that may be familiar gets no name.
type Reason string

// The reasons to withhold a name.
const (
	// ReasonCut means that part of the object is out of sight.
	ReasonCut Reason = "cut"
	// ReasonScale means that size matters to the model and the picture's scale is not known.
	ReasonScale Reason = "scale"
	// ReasonGrey means that colour matters to the model and the picture has none.
	ReasonGrey Reason = "grey"
)

// Advice says what the user can do about a reason, or nothing if it passes by itself.
func (r Reason) Advice() string {
	switch r {
	case ReasonScale:
		return "the picture is not framed like the taught ones, so sizes cannot be compared and nothing is named; " +
			"give --scale (1 if objects cover as many pixels as when taught), or build the model with --ignore size"
	case ReasonGrey:
		return "the picture is grey and the model was taught in colour, so nothing is named; " +
			"teach with this camera, or build the model with --ignore colour"
	}
	return ""
}

// Answer is what the recogniser says of one object, from one view or from many.
type Answer struct {
	// Nearest is the name of the best class, however poor the match.
	Nearest string
	// Confidence is the probability of Nearest, given that the object was taught.
	Confidence float64
	// Novelty grows with strangeness. Above 1 the object is unknown.
	Novelty float64
	// Reason, if set, withholds the name whatever the novelty.
	Reason Reason
	// Parent, if set, is named in place of Nearest, which is unsure: see Named.
	Parent           string
	ParentConfidence float64
	// Tree is the model's hierarchy.
	Tree *Tree
}

// Known reports whether the object is named.
func (a Answer) Known() bool { return a.Novelty <= 1 && a.Reason == "" }

// ClassID returns the number by which controllers know a class. It depends on
// the name alone, so no rebuild renumbers a line. It fits a signed 32-bit
// register and is never 0, which stands for unknown.
func ClassID(name string) int32 {
	return int32(max(crc32.ChecksumIEEE([]byte(name))&0x7fffffff, 1))
}

// Sighting is one object in one frame. It shares no memory with the recogniser.
type Sighting struct {
	Answer
	Box    frame.Box
	Centre frame.Point
	Area   int
	// Edges are the sides of the picture that the object touches.
	Edges frame.Edges
	// Cut says that the object is probably not whole. Answer does not allow for
	// that, as only a track can tell arriving from turning in place: see Alone.
	Cut bool
	// Colour is the object's mean blue, green and red, from 0 to 255.
	Colour [frame.Channels]float32
	// View names the nearest taught view.
	View string
	// Angle is in degrees, counter-clockwise from View.
	Angle float64
	// Symmetry is how many times a turn View looks the same: 1 if it has no
	// symmetry, and 0 if it is round.
	Symmetry int
	// Scale is how many times larger than in View it looks, and Aspect numbers its aspect from 1. Only a model for clutter sets them.
	Scale  float64
	Aspect int

	look   look
	rivals [maxRivals]rival
	// thesis is the model, if it is of that recipe: Evidence then compares whole sets.
	thesis *Model
}

// Alone returns the answer when this frame is all that is known of the object.
func (s *Sighting) Alone() Answer {
	answer := s.Answer
	if s.Cut {
		answer.Reason = ReasonCut
	}
	return answer
}

// maxRivals is how many of the best classes a sighting carries to its track.
const maxRivals = 4

// rival is a class, its nearest object, and its log odds behind the best.
type rival struct {
	class, object string
	behind        float64
}

// look places a view in the model's space, scaled so that views more than 1
// apart are distinct.
type look [MaxDimensions]float32
