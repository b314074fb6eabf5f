package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"turnsight/capture"
	"turnsight/internal/mesh"
	"turnsight/internal/render"
	"turnsight/internal/spread"
)

const (
	minViewSide, maxViewSide = 32, 4096
	// maxTurnViews is one for each degree.
	maxTurnViews = 360
	// maxPoses bounds those of a part that rolls.
	maxPoses = 12
)

type renderCmd struct {
	Mesh       string    `arg:"" help:"An OBJ, STL, PLY or 3DS file."`
	Output     string    `short:"o" required:"" placeholder:"DIR" help:"The folder to write the views into. It is made if need be."`
	Views      int       `default:"72" help:"Views in one turn, for each elevation and pose."`
	Size       viewSize  `default:"320x240" help:"Width and height in pixels."`
	Elevations []float64 `aliases:"elevation" placeholder:"DEGREES" help:"Heights of the camera, from -90 to 90 (default: 25, or 90 with --resting)."`
	Up         string    `enum:"auto,x,y,z,-x,-y,-z" default:"auto" help:"The axis that points up: x, y, z, -x, -y or -z (auto: y for OBJ and PLY, z for STL and 3DS)."`
	Resting    bool      `help:"Turn the part in each pose in which it lies still, likeliest first."`
	Force      bool      `help:"Replace other files that have the views' names."`
}

type viewSize struct{ width, height int }

func (s *viewSize) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(strings.ToLower(string(text))+"\n", "%dx%d\n", &s.width, &s.height)
	if err != nil || min(s.width, s.height) < minViewSide || max(s.width, s.height) > maxViewSide {
		return fmt.Errorf("%q must be such as 640x480, with sides from %d to %d", text, minViewSide, maxViewSide)
	}
	return nil
}

func (c *renderCmd) Validate() error {
	switch {
	case c.Views < 1 || c.Views > maxTurnViews:
		return fmt.Errorf("--views must be from 1 to %d", maxTurnViews)
	case slices.ContainsFunc(c.Elevations, func(e float64) bool { return !(e >= -90 && e <= 90) }):
		return errors.New("--elevations must be from -90 to 90")
	case c.Resting && c.Up != "auto":
		return errors.New("--resting finds which way is up; leave out --up")
	}
	return nil
}

// plannedView is a picture and where it goes.
type plannedView struct {
	path string
	shot render.Shot
}

func (c *renderCmd) Run(ctx context.Context) error {
	m, err := mesh.Load(c.Mesh)
	if err != nil {
		return err
	}
	for _, warning := range m.Warnings {
		fmt.Fprintf(os.Stderr, "note: %s: %s\n", c.Mesh, warning)
	}
	part, views := render.NewPart(m), c.plan(m)
	if err := os.MkdirAll(c.Output, 0o777); err != nil {
		return fmt.Errorf("%w; give -o a folder that you can write to", err)
	}
	// Nothing is written until it is known that nothing would be lost.
	taken := slices.DeleteFunc(slices.Clone(views), func(v plannedView) bool {
		_, err := os.Lstat(v.path)
		return err != nil || c.Force
	})
	if err := eachPNG(ctx, part, taken, func(path string, data []byte) error {
		if info, err := os.Stat(path); err == nil && info.Size() == int64(len(data)) {
			if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
				return nil
			}
		}
		return fmt.Errorf("%s is there already, and is another picture; choose another folder, or add --force", path)
	}); err != nil {
		return err
	}
	if err := eachPNG(ctx, part, views, func(path string, data []byte) error {
		_ = os.Remove(path) // So as not to write through a link. If it stays, writing says why.
		return os.WriteFile(path, data, 0o666)
	}); err != nil {
		return err
	}
	_, err = fmt.Printf("%s: %d views of %d triangles\n", c.Output, len(views), len(m.Triangles))
	return err
}

// plan names each view after its mesh, pose, elevation and turn, so that runs with other settings can share a folder.
func (c *renderCmd) plan(m *mesh.Mesh) (views []plannedView) {
	poses, elevations := []mesh.Pose{{Up: m.Up}}, []float64{25}
	axes := map[string]r3.Vec{"x": {X: 1}, "y": {Y: 1}, "z": {Z: 1}, "-x": {X: -1}, "-y": {Y: -1}, "-z": {Z: -1}}
	if c.Resting {
		poses, elevations = m.RestingPoses(), []float64{90}
	} else if up, given := axes[c.Up]; given {
		poses[0].Up = up
	}
	if len(c.Elevations) > 0 {
		elevations = slices.Compact(slices.Sorted(slices.Values(c.Elevations)))
	}
	for p, pose := range poses[:min(len(poses), maxPoses)] {
		name := strings.TrimSuffix(filepath.Base(c.Mesh), filepath.Ext(c.Mesh))
		if c.Resting {
			name += fmt.Sprintf("-pose%d", p+1)
			fmt.Fprintf(os.Stderr, "pose %d: %.0f%% of drops\n", p+1, 100*pose.Share)
		}
		for _, elevation := range elevations {
			for i := range c.Views {
				turn := 360 * float64(i) / float64(c.Views)
				path := filepath.Join(c.Output, fmt.Sprintf("%s-e%g-%03.0f.png", name, elevation, turn))
				views = append(views, plannedView{path, render.Turntable(pose.Up, turn, elevation, c.Size.width, c.Size.height)})
			}
		}
	}
	return views
}

// pngTables keeps an encoder's large tables from one picture to the next.
type pngTables struct{ buffer *png.EncoderBuffer }

func (p *pngTables) Get() *png.EncoderBuffer  { return p.buffer }
func (p *pngTables) Put(b *png.EncoderBuffer) { p.buffer = b }

// eachPNG draws and compresses views on every core.
func eachPNG(ctx context.Context, part *render.Part, views []plannedView, do func(path string, data []byte) error) error {
	return spread.JobsWith(ctx, len(views), func() func(int) error {
		camera, encoder := render.NewCamera(part), png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: new(pngTables)}
		var data bytes.Buffer
		return func(i int) error {
			data.Reset()
			if err := encoder.Encode(&data, capture.ToImage(camera.Take(views[i].shot))); err != nil {
				return err
			}
			return do(views[i].path, data.Bytes())
		}
	})
}
