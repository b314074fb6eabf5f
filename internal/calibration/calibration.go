// Package calibration maps pixels to millimetres on the plane where a printed
// board lay, by a homography. It corrects perspective, not a lens's distortion.
package calibration

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"turnsight/frame"
	"turnsight/internal/disk"
)

const (
	version = 1
	// worstError, in pitches, is the misfit beyond which the board was not flat or the lens is a fisheye.
	worstError = 0.05
	// shapeTolerance allows for the rounding of a scaled picture's width and height.
	shapeTolerance = 0.01
)

// Calibration is what `edge calibrate` saves.
type Calibration struct {
	Version int `json:"version"`
	// FrameSize is the width and height of the picture of the board.
	FrameSize [2]int `json:"frame_size"`
	// Homography takes (x, y, 1) in pixels to millimetres, row by row.
	Homography [9]float64 `json:"homography"`
	// ErrorMM is the root mean square distance of the mapped dots from their places.
	ErrorMM float64 `json:"error_mm"`
}

// FromBoard finds the board in f. pitch is the millimetres between its dots as printed.
func FromBoard(f frame.Frame, pitch float64) (*Calibration, error) {
	dots := findDots(f)
	pixels, found := findGrid(dots)
	if !found {
		return nil, fmt.Errorf("no board among %d dots; show all %d and the paper around them, evenly lit and at least 10 pixels wide each", len(dots), columns*rows)
	}
	places := make([]frame.Point, len(pixels))
	for i := range places {
		places[i] = frame.Point{X: float64(i%columns) * pitch, Y: float64(i/columns) * pitch}
	}
	c := &Calibration{Version: version, FrameSize: [2]int{f.Width, f.Height}}
	if err := c.fit(pixels, places); err != nil {
		return nil, err
	}
	if !(c.ErrorMM <= worstError*pitch) {
		return nil, fmt.Errorf("the dots are %.1f mm off a flat grid; lay the board flat, or use a lens with less distortion", c.ErrorMM)
	}
	return c, nil
}

// fit solves the direct linear transform by least squares. Pixels are measured
// from the board's middle, which is never on the horizon, so the last
// coefficient can be fixed at 1.
func (c *Calibration) fit(pixels, places []frame.Point) error {
	origin := pixels[len(pixels)/2+columns/2]
	a, b := mat.NewDense(2*len(pixels), 8, nil), mat.NewVecDense(2*len(pixels), nil)
	for i, place := range places {
		x, y := pixels[i].X-origin.X, pixels[i].Y-origin.Y
		a.SetRow(2*i, []float64{x, y, 1, 0, 0, 0, -x * place.X, -y * place.X})
		a.SetRow(2*i+1, []float64{0, 0, 0, x, y, 1, -x * place.Y, -y * place.Y})
		b.SetVec(2*i, place.X)
		b.SetVec(2*i+1, place.Y)
	}
	var h mat.VecDense
	if err := h.SolveVec(a, b); err != nil {
		return fmt.Errorf("the board is seen too nearly edge on: %w", err)
	}
	centred := mat.NewDense(3, 3, append(h.RawVector().Data, 1))
	mat.NewDense(3, 3, c.Homography[:]).Mul(centred, mat.NewDense(3, 3, []float64{1, 0, -origin.X, 0, 1, -origin.Y, 0, 0, 1}))

	var squares float64
	for i, place := range places {
		off := distance(c.Millimetres(pixels[i], c.FrameSize[0]), place)
		squares += off * off
	}
	c.ErrorMM = math.Sqrt(squares / float64(len(places)))
	return nil
}

// Fits reports whether a picture has the calibrated one's shape, at any resolution.
func (c *Calibration) Fits(width, height int) bool {
	return math.Abs(float64(width*c.FrameSize[1])/float64(height*c.FrameSize[0])-1) < shapeTolerance
}

// Millimetres maps a point of a picture that Fits and is width pixels wide.
func (c *Calibration) Millimetres(p frame.Point, width int) frame.Point {
	k, h := float64(c.FrameSize[0])/float64(width), &c.Homography
	x, y := k*p.X, k*p.Y
	w := h[6]*x + h[7]*y + h[8]
	return frame.Point{X: (h[0]*x + h[1]*y + h[2]) / w, Y: (h[3]*x + h[4]*y + h[5]) / w}
}

// Velocity maps a velocity in pixels a second at p to millimetres a second.
func (c *Calibration) Velocity(p, velocity frame.Point, width int) frame.Point {
	const instant = 1e-4 // seconds; too short for perspective to change
	from := c.Millimetres(p, width)
	to := c.Millimetres(frame.Point{X: p.X + instant*velocity.X, Y: p.Y + instant*velocity.Y}, width)
	return frame.Point{X: (to.X - from.X) / instant, Y: (to.Y - from.Y) / instant}
}

// Save writes c as JSON, atomically.
func (c *Calibration) Save(path string) error {
	text, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	return disk.Replace(path, append(text, '\n'), 0o644)
}

// Load reads what Save wrote.
func Load(path string) (*Calibration, error) {
	text, err := disk.ReadText(path)
	var c Calibration
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	switch {
	case err != nil:
	case c.Version != version:
		err = fmt.Errorf("its version is %d, not %d", c.Version, version)
	case min(c.FrameSize[0], c.FrameSize[1]) <= 0 || mat.Det(mat.NewDense(3, 3, c.Homography[:])) == 0:
		err = errors.New("it has no frame size or no homography")
	default:
		return &c, nil
	}
	return nil, fmt.Errorf("calibration %s: %w; make one with `edge calibrate`", path, err)
}

func distance(p, q frame.Point) float64 { return math.Hypot(p.X-q.X, p.Y-q.Y) }
