package report

import (
	"bytes"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"turnsight/features"
	"turnsight/learn"
)

// SymmetryText puts a symmetry into words.
func SymmetryText(order *int) string {
	switch {
	case order == nil:
		return "-"
	case *order == 0:
		return "round"
	case *order == 1:
		return "none"
	}
	return fmt.Sprintf("%d-fold", *order)
}

// WriteObjects saves a page that shows each object of the model called title.
func WriteObjects(path, title string, portraits []*learn.Portrait) error {
	return writeHTML(path, "objects.html", map[string]any{"Title": title, "Portraits": portraits})
}

// drawMoments returns, as SVG, each magnitude from view to view, with a mark under the views that were kept.
func drawMoments(portrait *learn.Portrait) ([]byte, error) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "Kept view, in order", "Magnitude"
	step := 1.0
	if portrait.Whole {
		p.X.Label.Text, step = "Degrees, if the views are one even turn", 360/float64(len(portrait.Turn))
		var ticks plot.ConstantTicks
		for degrees := 0; degrees <= 360; degrees += 45 {
			ticks = append(ticks, plot.Tick{Value: float64(degrees), Label: fmt.Sprint(degrees)})
		}
		p.X.Max, p.X.Tick.Marker = 360, ticks
	}
	for _, style := range []*draw.TextStyle{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}

	colours := palette.Rainbow(features.GreyLength, palette.Red, palette.Magenta, 0.85, 0.75, 1).Colors()
	for m, index := range features.Indices(features.GreyOrder) {
		if m == 0 {
			continue // The others are divided by it.
		}
		line := &plotter.Line{LineStyle: draw.LineStyle{Color: colours[m], Width: 1.2}}
		for i, view := range portrait.Turn {
			line.XYs = append(line.XYs, plotter.XY{X: step * float64(i), Y: float64(view.Magnitudes[m])})
		}
		if p.Add(line); len(line.XYs) == 1 {
			p.Add(&plotter.Scatter{XYs: line.XYs, GlyphStyle: draw.GlyphStyle{Color: colours[m], Radius: 2, Shape: draw.CircleGlyph{}}})
		}
		p.Legend.Add(fmt.Sprintf("Z %d,%d", index.N, index.M), line)
	}
	kept := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 3, Shape: draw.PyramidGlyph{}}}
	for i, view := range portrait.Turn {
		if slices.Contains(portrait.Kept, view.Name) {
			kept.XYs = append(kept.XYs, plotter.XY{X: step * float64(i)})
		}
	}
	p.Add(kept)
	p.Legend.Add("kept", kept)

	const legendWidth = 2.4 * vg.Centimeter
	p.Legend.Top, p.Legend.XOffs = true, legendWidth-4
	canvas := vgsvg.New(24*vg.Centimeter, 8*vg.Centimeter)
	p.Draw(draw.Crop(draw.New(canvas), 4, -legendWidth, 4, -4))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	return svg.Bytes(), err
}
