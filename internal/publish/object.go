package publish

import (
	"encoding/json"
	"math"

	"turnsight/frame"
	"turnsight/infer"
)

// Object is what is said of one object, in messages and by `edge classify`.
type Object struct {
	// Class is nil for an unknown object. It is Nearest, or a parent of it if only that is sure.
	Class      *string `json:"class"`
	Nearest    string  `json:"nearest"`
	Confidence float64 `json:"confidence"`
	Novelty    float64 `json:"novelty"`
	// Box is x, y, width and height in source pixels.
	Box   [4]int  `json:"box"`
	Angle float64 `json:"angle"`
	// Scale and Aspect come from a model for clutter.
	Scale  float64 `json:"scale,omitzero"`
	Aspect int     `json:"aspect,omitzero"`
	// Reason says why an object that may be familiar has no name.
	Reason string `json:"reason,omitempty"`
}

// NewObject takes the place and angle from s and the rest from answer, which
// may rest on more views than s.
func NewObject(s *infer.Sighting, answer infer.Answer) Object {
	object := Object{
		Nearest:    answer.Nearest,
		Confidence: round(answer.Confidence, 4),
		Novelty:    roundNovelty(answer.Novelty),
		Box:        [4]int{s.Box.X, s.Box.Y, s.Box.W, s.Box.H},
		Angle:      math.Mod(round(s.Angle, 1), 360),
		Scale:      round(s.Scale, 3),
		Aspect:     s.Aspect,
		Reason:     string(answer.Reason),
	}
	if answer.Known() {
		class, confidence := answer.Named()
		object.Class, object.Confidence = &class, round(confidence, 4)
	}
	return object
}

// Name returns the class, or "unknown".
func (o Object) Name() string {
	if o.Class == nil {
		return infer.Unknown
	}
	return *o.Class
}

// Tracked is an object in a frame message.
type Tracked struct {
	Object
	Track int `json:"track"`
}

// XY is a position or a velocity. It is written as [x, y], to two decimals.
type XY [2]float64

// NewXY converts a point.
func NewXY(p frame.Point) XY { return XY{p.X, p.Y} }

// MarshalJSON rounds the pair.
func (p XY) MarshalJSON() ([]byte, error) {
	return json.Marshal([2]float64{round(p[0], 2), round(p[1], 2)})
}

// largest stands in for infinity, which JSON cannot carry.
const largest = 1e9

// round keeps the given decimals and always returns a number that JSON can
// carry, so that no arithmetic accident loses a decision.
func round(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	x = math.Round(min(max(x, -largest), largest)*scale) / scale
	if x == 0 || math.IsNaN(x) {
		return 0 // never "-0"
	}
	return x
}

// roundNovelty keeps a stranger's novelty above 1.
func roundNovelty(novelty float64) float64 {
	switch {
	case novelty <= 1:
		return round(novelty, 3)
	case math.IsNaN(novelty):
		return largest
	}
	return max(round(novelty, 3), 1.001)
}
