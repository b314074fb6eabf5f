package infer

import (
	"math"

	"turnsight/features"
	"turnsight/mixture"
	"turnsight/pom"
)

// MaxDimensions is the most directions that a projection may have.
const MaxDimensions = 64

// Parameters is everything that recognition depends on. docs/model-format.md
// explains each field to those who edit it.
type Parameters struct {
	// Descriptor is the features.Recipe that the numbers were learnt under.
	Descriptor string     `json:"descriptor"`
	Geometry   Geometry   `json:"geometry"`
	Projection Projection `json:"projection,omitzero"`
	Scoring    Scoring    `json:"scoring,omitzero"`
	Classes    []Class    `json:"classes"`
	// Hierarchy says which classes are kinds of which.
	Hierarchy []Link `json:"hierarchy,omitzero"`
	// Family is that of every mixture. Empty means Dirichlet.
	Family mixture.Family `json:"family,omitzero"`
	// Clutter, if set, holds the classes in place of all the above but the hierarchy.
	Clutter *pom.Model `json:"clutter,omitzero"`
	// Divergence compares mixtures in the thesis recipe.
	Divergence Divergence `json:"divergence,omitzero"`
}

// Framing is how the taught pictures were framed, which decides what a pixel is worth.
type Framing string

// The framings.
const (
	// Fixed is whole frames from one camera. Another resolution of the same shape is scaled to match.
	Fixed Framing = "fixed"
	// Crops is pictures cut from larger frames without scaling.
	Crops Framing = "crops"
	// Free means that size is no cue.
	Free Framing = "free"
)

// Geometry describes the taught pictures. Only Fixed ones have a width and height.
type Geometry struct {
	Framing Framing `json:"framing"`
	Width   int     `json:"width,omitzero"`
	Height  int     `json:"height,omitzero"`
}

// Projection maps a descriptor v onto the simplex:
//
//	x = softmax(Sharpness · [Directions · (v - Mean), 0])
type Projection struct {
	Sharpness  float32     `json:"sharpness"`
	Mean       []float32   `json:"mean"`
	Directions [][]float32 `json:"directions"`
}

// Scoring holds the settings that cross-validation chose.
type Scoring struct {
	// SecondLook is the templates' share in a view's score, from 0 to 1. The mixtures have the rest.
	SecondLook float32 `json:"second_look"`
	// Noise and TemplateNoise are the deviance and the template distance between two takes of one view.
	Noise         float32 `json:"noise"`
	TemplateNoise float32 `json:"template_noise"`
	// The log odds of the best class are Slope·4·asinh(lead/4) + Shift.
	Slope float32 `json:"slope"`
	Shift float32 `json:"shift"`
}

// Class is what answers to one name.
type Class struct {
	Name string `json:"name"`
	// Radius and TemplateRadius are the deviance and the template distance at which novelty reaches 1.
	Radius         float32 `json:"radius"`
	TemplateRadius float32 `json:"template_radius"`
	// SizeSlack is how far the log size may be from that of the view matched. Zero allows any.
	SizeSlack float32 `json:"size_slack"`
	// Limits bounds the traits that are steady in the class.
	Limits []Limit `json:"limits"`
	// Handed says that the class's mirror image is another thing.
	Handed bool `json:"handed"`
	// NeedsColour says that a grey picture cannot show that an object is of this class.
	NeedsColour bool     `json:"needs_colour"`
	Objects     []Object `json:"objects"`
	// Set belongs to the thesis recipe, in which Radius is a divergence and the other limits are not used.
	Set *SetRule `json:"set,omitzero"`
}

// Object is one physical example of a class, as a mixture.
type Object struct {
	Name    string   `json:"name"`
	Aspects []Aspect `json:"aspects"`
}

// Aspect is a component of a mixture: views that look alike. A Gaussian's Alpha is its means and then its variances.
type Aspect struct {
	Weight float32   `json:"weight"`
	Alpha  []float32 `json:"alpha"`
	Views  []View    `json:"views"`
}

// View is a taught view.
type View struct {
	Name     string          `json:"name"`
	Symmetry int             `json:"symmetry"`
	Size     float32         `json:"size"`
	Template features.Stored `json:"template,omitzero"`
	// Magnitudes takes the place of the rest in the thesis recipe.
	Magnitudes *features.Magnitudes `json:"magnitudes,omitzero"`
}

// Trait is one plain measure of an object. A stranger may match in all but one,
// as a larger nut does, and a sum over many directions would drown that one.
type Trait string

// The traits, all logarithms.
const (
	Size       Trait = "size"
	Redness    Trait = "redness"
	Blueness   Trait = "blueness"
	Brightness Trait = "brightness"
)

// traitFloor is added to each channel, in levels, because a black object's hue is mostly noise.
const traitFloor = 16

// Of measures the trait. It returns NaN for a trait that does not exist.
func (t Trait) Of(d *features.Descriptor) float32 {
	b, g, r := d.Colour[0]+traitFloor, d.Colour[1]+traitFloor, d.Colour[2]+traitFloor
	switch t {
	case Size:
		return d.Size
	case Redness:
		return log(r / g)
	case Blueness:
		return log(b / g)
	case Brightness:
		return log((b + 2*g + r) / 4)
	}
	return float32(math.NaN())
}

// Limit is the range that a trait keeps to.
type Limit struct {
	Trait Trait   `json:"trait"`
	Low   float32 `json:"low"`
	High  float32 `json:"high"`
}

func log(x float32) float32  { return float32(math.Log(float64(x))) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
