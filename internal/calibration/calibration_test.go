package calibration_test

import (
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"turnsight/frame"
	"turnsight/internal/calibration"
)

// camera is a pinhole above the middle of the board. Angles are in degrees, and the range in millimetres.
type camera struct {
	turn, tilt, distance float64
	belt                 float64 // brightness around the sheet
}

// ground returns the point of the board, in millimetres from the ring, that a pixel of a 640x480 picture shows.
func (c camera) ground(p frame.Point) frame.Point {
	const focalLength = 700
	u, v := (p.X-320)/focalLength, (p.Y-240)/focalLength
	sin, cos := math.Sincos(c.tilt * math.Pi / 180)
	y := c.distance * v / (cos + v*sin)
	x := u * (c.distance - y*sin)
	sin, cos = math.Sincos(c.turn * math.Pi / 180)
	return frame.Point{X: 98 + x*cos - y*sin, Y: 70 + x*sin + y*cos}
}

// photograph draws the circles of the real SVG, with noise and a slope in the light.
func (c camera) photograph() frame.Frame {
	var board struct {
		Circles []struct {
			X    float64 `xml:"cx,attr"`
			Y    float64 `xml:"cy,attr"`
			R    float64 `xml:"r,attr"`
			Fill string  `xml:"fill,attr"`
		} `xml:"circle"`
	}
	if err := xml.Unmarshal([]byte(calibration.BoardSVG()), &board); err != nil {
		panic(err)
	}
	f, noise := frame.New(640, 480), rand.New(rand.NewPCG(1, 2))
	for i := range f.Width * f.Height {
		x, y := i%f.Width, i/f.Width
		p := c.ground(frame.Point{X: float64(x) + 0.5, Y: float64(y) + 0.5})
		level := c.belt
		if p.X > -22 && p.X < 218 && p.Y > -22 && p.Y < 162 {
			level = 225
			for _, circle := range board.Circles {
				dx, dy := p.X+board.Circles[0].X-circle.X, p.Y+board.Circles[0].Y-circle.Y
				if dx*dx+dy*dy < circle.R*circle.R {
					level = map[string]float64{"black": 40, "white": 225}[circle.Fill]
				}
			}
		}
		grey := byte(max(level*(1-0.4*float64(x)/640)+4*noise.NormFloat64(), 0))
		*f.At(x, y) = [3]byte{grey, grey, grey}
	}
	return f
}

func Example() {
	c, err := calibration.FromBoard(camera{turn: 20, tilt: 30, distance: 450}.photograph(), calibration.Pitch)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.0f\n", c.Millimetres(frame.Point{X: 320, Y: 240}, 640))
	// Output: {98 70}
}

func TestPerspectiveViewsMapToMillimetres(t *testing.T) {
	for _, cam := range []camera{
		{0, 0, 290, 225}, {0, 0, 900, 30}, {90, 15, 450, 30}, {180, 30, 450, 120},
		{-37, 45, 480, 30}, {135, 55, 500, 225}, {270, 50, 450, 60},
	} {
		c, err := calibration.FromBoard(cam.photograph(), calibration.Pitch)
		if err != nil {
			t.Errorf("%+v: %v", cam, err)
			continue
		}
		for _, p := range []frame.Point{{X: 320, Y: 240}, {X: 200, Y: 170}, {X: 450, Y: 330}} {
			want, halved := cam.ground(p), frame.Point{X: p.X / 2, Y: p.Y / 2}
			if got := c.Millimetres(halved, 320); math.Hypot(got.X-want.X, got.Y-want.Y) > 0.25 {
				t.Errorf("%+v: %v is at %.2f, want %.2f", cam, p, got, want)
			}
			next := cam.ground(frame.Point{X: p.X + 0.1, Y: p.Y - 0.05})
			want = frame.Point{X: 1000 * (next.X - want.X), Y: 1000 * (next.Y - want.Y)}
			if got := c.Velocity(p, frame.Point{X: 100, Y: -50}, 640); math.Hypot(got.X-want.X, got.Y-want.Y) > 0.5 {
				t.Errorf("%+v: velocity at %v is %.2f, want %.2f", cam, p, got, want)
			}
		}
	}
}

func TestPartOfABoardIsRefused(t *testing.T) {
	whole := camera{distance: 400}.photograph()
	for _, f := range []frame.Frame{whole.Crop(frame.Box{W: 490, H: 480}), whole.Crop(frame.Box{X: 170, W: 470, H: 480}), frame.New(1, 1)} {
		if _, err := calibration.FromBoard(f, calibration.Pitch); err == nil || !strings.Contains(err.Error(), "show all 48") {
			t.Errorf("error is %v", err)
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "belt.json")
	saved, err := calibration.FromBoard(camera{distance: 400}.photograph(), calibration.Pitch)
	if err != nil {
		t.Fatal(err)
	}
	if err := saved.Save(path); err != nil {
		t.Fatal(err)
	}
	if loaded, err := calibration.Load(path); err != nil || *loaded != *saved || !loaded.Fits(1280, 960) || loaded.Fits(1280, 720) {
		t.Errorf("loaded %+v, %v", loaded, err)
	}
	text, _ := os.ReadFile(path)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	if err := os.WriteFile(path, wide, 0o600); err != nil {
		t.Fatal(err)
	}
	if loaded, err := calibration.Load(path); err != nil || *loaded != *saved {
		t.Errorf("as UTF-16, loaded %+v, %v", loaded, err)
	}
	for _, bad := range []string{"", `{"version":2}`, `{"version":1,"frame_size":[640,480]}`} {
		if err := os.WriteFile(path, []byte(bad), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := calibration.Load(path); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
