package infer

import (
	"math"

	"turnsight/features"
	"turnsight/mixture"
)

const (
	// greyUnit is the distance between magnitudes from which views are distinct: about 5 degrees of a car's turn.
	greyUnit = 1.0 / 32
	// repeatUnits is how near, in those units, a picture is to the one before if nothing has moved.
	repeatUnits = 1.0 / 8
	// greyNoise is about what noise and a new outline do to a magnitude. It is added to
	// each, and to every component's spread, so that a ball's zeros do not pass for features.
	greyNoise = 0.01
	// greyConcentration is the Σα of a Dirichlet whose larger shares vary by about that much.
	greyConcentration = 5000
)

// GreyView is one view as the thesis recipe describes it.
type GreyView struct {
	Name       string              `json:"name"`
	Magnitudes features.Magnitudes `json:"magnitudes"`
}

// Point returns the view as the mixtures see it.
func (v *GreyView) Point() (x [features.GreyLength]float64) {
	for i, m := range v.Magnitudes {
		x[i] = float64(m) + greyNoise
	}
	return x
}

func (v *GreyView) look(unit float32) (l look) {
	for i, m := range v.Magnitudes {
		l[i] = m / unit
	}
	return l
}

// ViewSet collects the views of one object, in order, for teaching and for
// recognition alike. It drops pictures in which nothing moved, and thins a long
// turn evenly. The zero value is ready to use.
type ViewSet struct {
	Views []GreyView
	last  look
	// One in every 2^halvings of the moves is kept.
	moves, halvings int
}

// Add offers the next view.
func (s *ViewSet) Add(v GreyView) {
	l := v.look(repeatUnits * greyUnit)
	if s.moves > 0 && l.near(&s.last) {
		return
	}
	if len(s.Views) == maxViews && s.moves%(1<<s.halvings) == 0 {
		for i := range maxViews / 2 {
			s.Views[i] = s.Views[2*i]
		}
		s.Views, s.halvings = s.Views[:maxViews/2], s.halvings+1
	}
	if s.moves%(1<<s.halvings) == 0 {
		s.Views = append(s.Views, v)
	}
	s.last, s.moves = l, s.moves+1
}

// CountDistinct returns how many of the views Evidence would take for distinct.
func CountDistinct(views []GreyView) int {
	var distinct []look
	for i := range views {
		l, seen := views[i].look(greyUnit), false
		for j := len(distinct) - 1; j >= 0 && !seen; j-- {
			seen = l.near(&distinct[j])
		}
		if !seen {
			distinct = append(distinct, l)
		}
	}
	return len(distinct)
}

// FullTurn is the Degrees that keeps every view.
const FullTurn = 360

// Tuning is how a view set becomes a mixture.
type Tuning struct {
	// Components is how many to start from.
	Components int `json:"components"`
	// Threshold is how many times likelier another component must be to take a view.
	Threshold float32 `json:"threshold"`
	// Degrees keeps the start of the set, which is taken to be one turn.
	Degrees int `json:"degrees"`
}

// Fit learns the mixture of a set, which must not be empty. The assignment covers the views that were used.
func (t Tuning) Fit(family mixture.Family, views []GreyView) (mixture.Fitted, error) {
	// To mixture a threshold of 0 means its default.
	threshold := max(math.Log(float64(t.Threshold)), 1e-9)
	return FitViews(family, views[:max(len(views)*t.Degrees/FullTurn, 1)], mixture.Options{Start: t.Components, Threshold: threshold})
}

// FitViews learns a mixture, widens it by the noise, and rounds it as a model stores it.
func FitViews(family mixture.Family, views []GreyView, options mixture.Options) (mixture.Fitted, error) {
	space, points := make([][features.GreyLength]float64, len(views)), make([][]float64, len(views))
	for i := range views {
		space[i] = views[i].Point()
		points[i] = space[i][:]
	}
	fitted, err := family.Fit(points, options)
	for j, term := range fitted.Terms {
		shrink := 1 / (1 + mixture.Component{Alpha: term.Parameters}.Concentration()/greyConcentration)
		for i, x := range term.Parameters {
			if family != mixture.Gaussian {
				x *= shrink
			} else if i >= features.GreyLength {
				x += greyNoise * greyNoise
			}
			term.Parameters[i] = float64(float32(x))
		}
		fitted.Terms[j].Weight = float64(float32(term.Weight))
	}
	return fitted, err
}

// Divergence names a way to compare two mixtures.
type Divergence string

// The divergences. Only the first has the factor for unequal numbers of components.
const (
	Published   Divergence = "published"
	Paired      Divergence = "paired"
	Variational Divergence = "variational"
)

// Func returns the function of that name, or nil.
func (d Divergence) Func() mixture.Divergence {
	switch d {
	case Published:
		return mixture.Published
	case Paired:
		return mixture.Paired
	case Variational:
		return mixture.Variational
	}
	return nil
}
