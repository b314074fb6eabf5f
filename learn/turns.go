package learn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/infer"
	"turnsight/learn/folder"
	"turnsight/learn/linear"
	"turnsight/modelpack"
	"turnsight/segment"
)

// Portrait is what a model knows of one object.
type Portrait struct {
	Class string `json:"class"`
	Name  string `json:"name"`
	// Symmetry is the commonest among the kept views, which is within the picture's plane. The thesis recipe has none.
	Symmetry *int `json:"symmetry,omitzero"`
	// TurnSymmetry is how many times the moments repeat in a turn on the table, or 0 if they
	// never change. It is known only from a whole turn.
	TurnSymmetry *int     `json:"turn_symmetry,omitzero"`
	Kept         []string `json:"kept"`
	// Turn is the views in order: all of them if Whole, or else those that were kept.
	Turn  []infer.GreyView `json:"-"`
	Whole bool             `json:"-"`
	// Pictures has a JPEG for the name of each kept view, if the model holds them.
	Pictures map[string][]byte `json:"-"`
}

// Portray describes each object of a model. The folder of views may be "".
// It supplies whole turns, of which only a thesis model keeps more than the distinct views.
func Portray(ctx context.Context, db *modelpack.Database, dir string, options Options) ([]*Portrait, error) {
	var portraits []*Portrait
	byName := map[[2]string]*Portrait{}
	for _, class := range db.Classes {
		for i := range class.Objects {
			p := newPortrait(class.Name, &class.Objects[i], db.IsThesis())
			portraits, byName[[2]string{p.Class, p.Name}] = append(portraits, p), p
		}
	}
	if db.Teaching != nil && db.Teaching.Thesis != nil {
		for _, set := range db.Teaching.Thesis.Sets {
			if p := byName[[2]string{set.Class, set.Object}]; p != nil {
				p.setTurn(set.Views)
			}
		}
	}
	if dir == "" {
		return portraits, nil
	}
	objects, err := folder.Scan(dir, options.Notice)
	if err != nil {
		return nil, err
	}
	if objects = slices.DeleteFunc(objects, func(o folder.Object) bool { return byName[[2]string{o.Class, o.Name}] == nil }); len(objects) == 0 {
		return nil, fmt.Errorf("%s holds none of the model's objects; give the folder that it was built from", dir)
	}
	turns := make([][]infer.GreyView, len(objects))
	err = inParallel(ctx, len(objects), options.stage("reading", len(objects)), stateless(func(i int) (err error) {
		turns[i], err = readTurn(ctx, objects[i])
		return err
	}))
	for i, o := range objects {
		byName[[2]string{o.Class, o.Name}].setTurn(turns[i])
	}
	return portraits, err
}

func newPortrait(class string, object *infer.Object, thesis bool) *Portrait {
	p, symmetries := &Portrait{Class: class, Name: object.Name}, map[string]int{}
	for _, aspect := range object.Aspects {
		for _, view := range aspect.Views {
			symmetries[view.Name] = view.Symmetry
		}
	}
	var votes [features.Order + 1]int
	for name, symmetry := range symmetries {
		p.Kept = append(p.Kept, name)
		votes[min(max(symmetry, 0), features.Order)]++
	}
	if slices.SortFunc(p.Kept, folder.CompareNames); !thesis {
		p.Symmetry = new(slices.Index(votes[:], slices.Max(votes[:])))
	}
	return p
}

// readTurn keeps every view, so that they stay evenly spaced.
func readTurn(ctx context.Context, object folder.Object) (turn []infer.GreyView, err error) {
	finder, describer := segment.NewFinder(), new(features.GreyDescriber)
	for _, f := range folder.Files([]folder.Object{object}) {
		if err := f.EachOfTurn(ctx, func(name string, picture frame.Frame) error {
			if region, _ := subject(finder.Find(picture)); region != nil {
				turn = append(turn, infer.GreyView{Name: name})
				describer.Describe(&turn[len(turn)-1].Magnitudes, picture, region)
			}
			return ctx.Err()
		}); err != nil {
			return nil, err
		}
	}
	return turn, nil
}

// Illustrate adds the pictures that a model holds, and their moments where the whole turn is not known.
func Illustrate(portraits []*Portrait, teaching *modelpack.Teaching) error {
	s, describer := newStudio(), new(features.GreyDescriber)
	for _, p := range portraits {
		p.Pictures = map[string][]byte{}
		for i := range teaching.Views {
			view := &teaching.Views[i]
			if view.Class != p.Class || view.Object != p.Name {
				continue
			}
			if p.Pictures[view.Name] = view.Cutout.JPEG; p.Whole {
				continue
			}
			if err := s.show(view); err != nil {
				return err
			}
			p.Turn = append(p.Turn, infer.GreyView{Name: view.Name})
			describer.Describe(&p.Turn[len(p.Turn)-1].Magnitudes, s.canvas, new(frame.NewRegion(s.runs)))
		}
	}
	return nil
}

// show loads a kept view, and draws it as it is.
func (s *studio) show(view *modelpack.TaughtView) error {
	if c, err := unpackCutout(&view.Cutout); err == nil {
		s.load(c)
		if s.render(new(variation)); len(s.runs) > 0 {
			return nil
		}
	}
	return fmt.Errorf("the kept view %s is damaged; teach its class again", view.Name)
}

const (
	// leastPeriod is the fewest views in which a repeat can be seen.
	leastPeriod = 4
	// steadyMoments is the squared distance between magnitudes that noise and a new outline give: 0.01 in each.
	steadyMoments = features.GreyLength * 0.01 * 0.01
	// repeatShare is how far views a period apart may differ, as a share of how far any two do.
	repeatShare = 0.2
)

func (p *Portrait) setTurn(turn []infer.GreyView) {
	if p.Turn, p.Whole, p.TurnSymmetry = turn, true, nil; len(turn) >= 2*leastPeriod {
		p.TurnSymmetry = new(turnSymmetry(turn))
	}
}

// turnSymmetry takes the views for one turn in even steps.
func turnSymmetry(turn []infer.GreyView) int {
	n := len(turn)
	// change is the mean squared distance between views that are some steps apart.
	change := func(steps float64) (sum float32) {
		whole, part := math.Modf(steps)
		for i := range turn {
			var later features.Magnitudes
			linear.AddScaled(later[:], turn[(i+int(whole))%n].Magnitudes[:], float32(1-part))
			linear.AddScaled(later[:], turn[(i+int(whole)+1)%n].Magnitudes[:], float32(part))
			sum += linear.SquaredDistance(turn[i].Magnitudes[:], later[:]) / float32(n)
		}
		return sum
	}
	var mean features.Magnitudes
	var spread float32
	for i := range turn {
		linear.AddScaled(mean[:], turn[i].Magnitudes[:], 1/float32(n))
	}
	for i := range turn {
		spread += 2 * linear.SquaredDistance(turn[i].Magnitudes[:], mean[:]) / float32(n)
	}
	if spread <= 2*steadyMoments {
		return 0
	}
next:
	for order := min(features.Order, n/leastPeriod); order > 1; order-- {
		// Every multiple is tried, as any smooth curve is much the same a short step on.
		for multiple := 1; 2*multiple <= order; multiple++ {
			if change(float64(n*multiple)/float64(order)) > repeatShare*spread {
				continue next
			}
		}
		return order
	}
	return 1
}
