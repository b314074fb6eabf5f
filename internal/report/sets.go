package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"turnsight/internal/disk"
	"turnsight/learn"
)

// SetTables is Tables for view sets.
func SetTables(e *learn.SetEvaluation) [][]string {
	tables := Tables(&learn.Evaluation{Tally: e.Tally, Classes: e.Classes})
	tables[0][0] = strings.Replace(tables[0][0], "pictures", "objects", 1)
	if e.FewAccuracy != nil {
		right := int(math.Round(*e.FewAccuracy * float64(e.Pictures)))
		tables[1] = append(tables[1], fmt.Sprintf("accuracy from %d views\t%s\t%d of %d", learn.FewViews, percent(right, e.Pictures), right, e.Pictures))
	}
	return tables
}

// WriteSets saves ranks.csv, matrix.csv and matrix.png in a folder.
func WriteSets(dir string, e *learn.SetEvaluation) error {
	for name, render := range map[string]func(*learn.SetEvaluation) ([]byte, error){"ranks.csv": ranksCSV, "matrix.csv": matrixCSV, "matrix.png": heatMap} {
		data, err := render(e)
		if err == nil {
			err = disk.Replace(filepath.Join(dir, name), data, 0o666)
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", filepath.Join(dir, name), err)
		}
	}
	return nil
}

// asText keeps a spreadsheet from taking a name for a formula, a number or a date, as it would "=1+1", "007" and "3-4".
func asText(name string) string {
	if strings.IndexAny(name, "=+-@.'\t\r 0123456789") == 0 {
		return "'" + name
	}
	return name
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }

func encodeCSV(rows [][]string) ([]byte, error) {
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}

func ranksCSV(e *learn.SetEvaluation) ([]byte, error) {
	rows := [][]string{strings.Fields("object class nearest named confidence novelty components rank_min rank_mean rank_median min mean median gap")}
	for _, r := range e.Objects {
		rows = append(rows, []string{
			asText(r.Object), asText(r.Class), asText(r.Nearest), strconv.FormatBool(r.Named), number(r.Confidence), number(r.Novelty),
			strconv.Itoa(r.Components), strconv.Itoa(r.RankMin), strconv.Itoa(r.RankMean), strconv.Itoa(r.RankMedian),
			number(r.Min), number(r.Mean), number(r.Median), number(r.Gap),
		})
	}
	return encodeCSV(rows)
}

func matrixCSV(e *learn.SetEvaluation) ([]byte, error) {
	rows := [][]string{{"object"}}
	for i, r := range e.Objects {
		row := []string{asText(r.Class + "/" + r.Object)}
		for _, divergence := range e.Matrix[i] {
			row = append(row, number(divergence))
		}
		rows[0] = append(rows[0], row[0])
		rows = append(rows, row)
	}
	return encodeCSV(rows)
}

// logMatrix shows divergences by their logs, with the first object at the top.
type logMatrix [][]float64

func (m logMatrix) Dims() (c, r int)   { return len(m), len(m) }
func (m logMatrix) X(c int) float64    { return float64(c) }
func (m logMatrix) Y(r int) float64    { return float64(r) }
func (m logMatrix) Z(c, r int) float64 { return math.Log(m[len(m)-1-r][c] + 1e-3) }

func heatMap(e *learn.SetEvaluation) ([]byte, error) {
	const maxLabels = 60 // as many as fit a side
	n := len(e.Objects)
	values := slices.DeleteFunc(slices.Sorted(slices.Values(slices.Concat(e.Matrix...))), func(x float64) bool { return x <= 0 })
	low, high := 1.0, 10.0
	if len(values) > 0 {
		// A few twins or outliers would take most of the colours.
		low = values[len(values)/100]
		high = max(values[len(values)*99/100], 2*low)
	}
	colours := moreland.ExtendedBlackBody().Palette(256)
	heat := plotter.NewHeatMap(logMatrix(e.Matrix), colours)
	heat.Min, heat.Max, heat.Underflow, heat.Overflow = math.Log(low), math.Log(high), color.Black, color.White

	p := plot.New()
	p.Title.Text = fmt.Sprintf("Divergence between objects, on a log scale from %.3g (black) to %.3g (white)", low, high)
	var across, down plot.ConstantTicks
	for first, c := 0, 0; first < n; c++ {
		size := e.Classes[c].Pictures + e.Classes[c].Strangers
		if middle := float64(first) + float64(size-1)/2; c%(len(e.Classes)/maxLabels+1) == 0 {
			across, down = append(across, plot.Tick{Value: middle, Label: e.Classes[c].Name}), append(down, plot.Tick{Value: float64(n-1) - middle, Label: e.Classes[c].Name})
		}
		first += size
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = across, down
	p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
	p.Add(heat)
	canvas := vgimg.New(20*vg.Centimeter, 20*vg.Centimeter)
	p.Draw(draw.New(canvas))
	var out bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&out)
	return out.Bytes(), err
}
