package infer

import (
	"cmp"
	"math"
	"slices"

	"turnsight/features"
	"turnsight/mixture"
)

// SetRule is what the thesis recipe knows of a class beside its mixtures.
type SetRule struct {
	Tuning
	// Views is how many distinct views make a set. Fewer are judged one by one.
	Views int `json:"views"`
	// ViewRadius is the distance to the nearest taught view at which a single view's novelty reaches 1.
	ViewRadius float32 `json:"view_radius"`
	// TieMargin is how far the class's median may pass the lowest, as a share of it, for its nearest object to count.
	TieMargin float32 `json:"tie_margin,omitzero"`
}

// leastSet is the fewest views that a mixture is learnt from at run time.
const leastSet = 4

// IsThesis reports whether p follows the thesis recipe, which has no projection and no templates.
func (p *Parameters) IsThesis() bool { return p.Descriptor == features.GreyRecipe }

// MixtureFamily returns the family, also where it is left out.
func (p *Parameters) MixtureFamily() mixture.Family { return cmp.Or(p.Family, mixture.Dirichlet) }

// Density prepares an object's mixture.
func (o *Object) Density(family mixture.Family) (*mixture.Density, error) {
	terms := make([]mixture.Term, len(o.Aspects))
	for i, a := range o.Aspects {
		terms[i].Weight = float64(a.Weight)
		for _, x := range a.Alpha {
			terms[i].Parameters = append(terms[i].Parameters, float64(x))
		}
	}
	return family.Prepare(terms)
}

func newThesisModel(p Parameters) (*Model, error) {
	m := &Model{Parameters: p, densities: make([][]*mixture.Density, len(p.Classes))}
	for c, class := range p.Classes {
		for _, object := range class.Objects {
			density, err := object.Density(p.MixtureFamily())
			if err != nil {
				return nil, err
			}
			m.densities[c] = append(m.densities[c], density)
		}
	}
	return m, nil
}

// nameGrey names a single view, on which the thesis is silent, by the nearest taught one.
// The mixtures are too broad for that: under them most strangers look likely.
func (m *Model) nameGrey(s *Sighting, view *GreyView) {
	for i := range s.rivals {
		s.rivals[i].behind = math.Inf(1)
	}
	for c := range m.Classes {
		object, nearest, distance := m.Classes[c].nearestView(&view.Magnitudes)
		entry := rival{class: m.Classes[c].Name, object: object, behind: ratioPower * math.Log(float64(distance)+greyNoise)}
		if entry.behind < s.rivals[0].behind {
			s.Nearest, s.View, s.Novelty = entry.class, nearest, float64(distance/m.Classes[c].Set.ViewRadius)
		}
		for i := range s.rivals {
			if entry.behind < s.rivals[i].behind {
				entry, s.rivals[i] = s.rivals[i], entry
			}
		}
	}
	cost, odds := s.rivals[0].behind, 0.0
	for i := range s.rivals {
		s.rivals[i].behind -= cost
		odds += math.Exp(-s.rivals[i].behind)
	}
	s.Confidence, s.Symmetry, s.look, s.thesis = 1/odds, 1, view.look(greyUnit), m
}

func (c *Class) nearestView(m *features.Magnitudes) (object, view string, distance float32) {
	distance = largest
	for _, o := range c.Objects {
		for _, a := range o.Aspects {
			for v := range a.Views {
				if d := m.Distance(a.Views[v].Magnitudes); d < distance {
					object, view, distance = o.Name, a.Views[v].Name, d
				}
			}
		}
	}
	return object, view, distance
}

// thesisEvidence is the view set behind Evidence, if its sightings come from a thesis model.
type thesisEvidence struct {
	model *Model
	ViewSet
}

func (t *thesisEvidence) add(s *Sighting) {
	var view GreyView
	for i := range view.Magnitudes {
		view.Magnitudes[i] = s.look[i] * greyUnit
	}
	t.model = s.thesis
	t.Add(view)
}

// divergences returns those from the set to each class's objects. It returns nil if the model
// is of another recipe, or the views are too few for the class that they favour one by one.
func (e *Evidence) divergences() [][]float64 {
	m := e.set.model
	if m == nil || len(e.set.Views) < leastSet {
		return nil
	}
	var space [2 * maxRivals]rival
	if favourite := slices.Index(m.ClassNames(), e.rank(space[:0])[0].class); e.Views() < m.Classes[favourite].Set.Views {
		return nil
	}
	// The set is fitted as each class was.
	fitted, all := map[Tuning]*mixture.Density{}, make([][]float64, len(m.Classes))
	for c := range m.Classes {
		tuning := m.Classes[c].Set.Tuning
		if fitted[tuning] == nil {
			fit, err := tuning.Fit(m.MixtureFamily(), e.set.Views)
			if err == nil {
				fitted[tuning], err = m.MixtureFamily().Prepare(fit.Terms)
			}
			if err != nil {
				return nil // Magnitudes are always in range, and the views can still vote.
			}
		}
		for _, density := range m.densities[c] {
			all[c] = append(all[c], m.Divergence.Func()(fitted[tuning], density))
		}
	}
	return all
}

// setAnswer judges a set by its divergences. Its views are all whole or all cut, so they share the first one's reason.
func (m *Model) setAnswer(divergences [][]float64, first *Answer) Answer {
	standings := make([]Standing, len(divergences))
	for c := range standings {
		standings[c] = StandingOf(c, float64(m.Classes[c].Set.TieMargin), divergences[c])
	}
	verdict := Judge(standings)
	answer := verdict.Answer(&m.Classes[verdict.Class])
	answer.Reason, answer.Tree = first.Reason, first.Tree
	var others []rival
	for _, s := range slices.Delete(standings, verdict.Class, verdict.Class+1) {
		others = append(others, rival{class: m.Classes[s.Class].Name, behind: -math.Log(oddsOf(s.Median, verdict.Median))})
	}
	answer.generalise(others)
	return answer
}

// Answer returns the verdict as an answer, given its class. A set is foreign if even the class's nearest object is far.
func (v *Verdict) Answer(class *Class) Answer {
	return Answer{Nearest: class.Name, Confidence: v.Confidence, Novelty: math.Sqrt(v.Min / float64(class.Radius))}
}

// setRanking lists every object by its divergence, with shares that fall as the inverse of it.
func (m *Model) setRanking(divergences [][]float64) (ranking []Rank) {
	var total float64
	for c, class := range m.Classes {
		for o, object := range class.Objects {
			share := 1 / (divergences[c][o] + 1e-9)
			ranking, total = append(ranking, Rank{Class: class.Name, Object: object.Name, Share: share}), total+share
		}
	}
	for i := range ranking {
		ranking[i].Share /= total
	}
	slices.SortStableFunc(ranking, func(a, b Rank) int { return cmp.Compare(b.Share, a.Share) })
	return ranking
}
