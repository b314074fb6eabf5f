package report

import (
	"slices"

	"turnsight/learn"
)

// page is what the template shows.
type page struct {
	*learn.Evaluation
	Title     string
	Figures   []figure
	Matrix    matrix
	Plot      []byte
	Galleries []gallery
}

// gallery is the worst mistakes of one kind.
type gallery struct {
	Kind     learn.MistakeKind
	Title    string
	Total    int
	Mistakes []learn.Mistake
}

// Write saves the page for an evaluation of the folder called title.
func Write(path, title string, e *learn.Evaluation) (err error) {
	p := page{Evaluation: e, Title: title, Figures: figuresOf(&e.Tally), Matrix: matrixOf(e)}
	if len(e.Curve) > 0 {
		if p.Plot, err = drawCurve(e.Curve); err != nil {
			return err
		}
	}
	for _, g := range []gallery{
		{Kind: learn.NamedWrong, Title: "Named wrong", Total: e.NamedWrong},
		{Kind: learn.StrangerLetIn, Title: "Strangers let in", Total: e.StrangersLetIn},
		{Kind: learn.Refused, Title: "Taught, but unknown", Total: e.Unknown},
		{Kind: learn.NoObject, Title: "No object found", Total: e.NoObject},
	} {
		if g.Mistakes = slices.DeleteFunc(slices.Clone(e.Mistakes), func(m learn.Mistake) bool { return m.Kind != g.Kind }); len(g.Mistakes) > 0 {
			p.Galleries = append(p.Galleries, g)
		}
	}
	return writeHTML(path, "page.html", p)
}
