package learn

import (
	"errors"
	"slices"

	"turnsight/features"
	"turnsight/frame"
	"turnsight/modelpack"
)

// MaxCollected is the most views that a Collector keeps.
const MaxCollected = defaultMaxViews

// Snapshot is one object of a live frame, and a little of what is around it.
type Snapshot struct {
	Picture frame.Frame
	// Region is in Picture's pixels. It has no runs if the object was found without a mask.
	Region   frame.Region
	Backdrop [frame.Channels]uint8
	// Width and Height are the whole frame's.
	Width, Height int
}

// Take copies a region out of f. It reuses the snapshot's memory, so a frame loop may call it.
func (s *Snapshot) Take(f frame.Frame, region *frame.Region, backdrop [frame.Channels]uint8) {
	// The margin holds a cutout's fringe at any size, and frames the object for the eye.
	const marginShare, leastMargin = 8, 2 * cutoutFringe
	box := region.Box.Grow(max(region.Box.W, region.Box.H)/marginShare + leastMargin).Intersect(f.Bounds())
	picture, runs := frame.Frame{Width: box.W, Height: box.H, Pix: s.Picture.Pix[:0], Time: f.Time}, s.Region.Runs[:0]
	for y := box.Y; y < box.Y+box.H; y++ {
		picture.Pix = append(picture.Pix, f.Row(y)[box.X*frame.Channels:][:box.W*frame.Channels]...)
		if f.Alpha != nil {
			picture.Alpha = append(picture.Alpha, f.Alpha[y*f.Width+box.X:][:box.W]...)
		}
	}
	for _, run := range region.Runs {
		runs = append(runs, frame.Run{Y: run.Y - int32(box.Y), X0: run.X0 - int32(box.X), X1: run.X1 - int32(box.X)})
	}
	*s = Snapshot{picture, *region, backdrop, f.Width, f.Height}
	s.Region.Runs, s.Region.Box.X, s.Region.Box.Y = runs, region.Box.X-box.X, region.Box.Y-box.Y
	s.Region.Centre = frame.Point{X: region.Centre.X - float64(box.X), Y: region.Centre.Y - float64(box.Y)}
}

// Clone returns a copy with memory of its own.
func (s *Snapshot) Clone() *Snapshot {
	clone := *s
	clone.Picture, clone.Region.Runs = s.Picture.Clone(), slices.Clone(s.Region.Runs)
	return &clone
}

// Collector turns snapshots into views, which have no class or name yet. It serves one goroutine.
type Collector struct {
	studio     *studio
	packer     cutoutPacker
	aligner    features.Aligner
	descriptor features.Descriptor
	kept       []sketch
}

// NewCollector returns a Collector that has seen nothing.
func NewCollector() *Collector { return &Collector{studio: newStudio()} }

// View returns the view that a snapshot shows.
func (c *Collector) View(s *Snapshot) (*modelpack.TaughtView, error) {
	if err := c.describe(s); err != nil {
		return nil, err
	}
	return c.pack(s)
}

// Distinct is View, but returns nil for a repeat of a view that it has returned before.
func (c *Collector) Distinct(s *Snapshot) (*modelpack.TaughtView, error) {
	if err := c.describe(s); err != nil {
		return nil, err
	}
	next := sketchOf(&c.descriptor)
	for i := range slices.Backward(c.kept) { // The latest is the likeliest.
		if next.apart(&c.kept[i], &c.aligner) <= 1 {
			return nil, nil
		}
	}
	view, err := c.pack(s)
	if err == nil {
		c.kept = append(c.kept, next)
	}
	return view, err
}

func (c *Collector) describe(s *Snapshot) error {
	if len(s.Region.Runs) == 0 {
		return errors.New("the object has no outline")
	}
	c.studio.describer.Describe(&c.descriptor, s.Picture, &s.Region, 1)
	return nil
}

func (c *Collector) pack(s *Snapshot) (view *modelpack.TaughtView, err error) {
	view = &modelpack.TaughtView{
		Width: s.Width, Height: s.Height, Grey: c.descriptor.Grey,
		Span: max(float32(s.Region.Box.W)/float32(s.Width), float32(s.Region.Box.H)/float32(s.Height)),
	}
	backdrop := s.Backdrop
	if s.Picture.Masked() {
		backdrop = contrasting(s.Picture, &s.Region)
	}
	small := cutOut(s.Picture, &s.Region, backdrop)
	if view.Cutout, err = c.packer.pack(&small); err == nil {
		view.Loss, err = c.studio.lossOf(&view.Cutout, c.descriptor.Values[:])
	}
	if err != nil {
		return nil, err
	}
	return view, nil
}
