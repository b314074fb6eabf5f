package learn

import (
	"context"
	"errors"
	"fmt"
	"math"

	"turnsight/frame"
	"turnsight/learn/folder"
	"turnsight/segment"
)

// maxPreviews bounds those of one video or mesh. At least half as many are left, which turn smoothly.
const maxPreviews = 48

// Preview is a small picture of a view, and of what learning takes for its object.
type Preview struct {
	// Name is what leaves the view out. For a video that is the frames up to the next preview. A mesh's views have none.
	Name string `json:"name"`
	JPEG []byte `json:"jpeg"`
	// Mask is a PNG.
	Mask []byte `json:"mask"`
	// Doubt says what looks wrong with the view.
	Doubt string `json:"doubt"`
}

// Previews shows one file of an object: a still, evenly spaced frames of a video, or a turn of a mesh.
// With coverOnly it returns one preview, and reads no further than the first good view.
func Previews(ctx context.Context, o *folder.Object, path string, coverOnly bool) (previews []Preview, err error) {
	f, finder, enough := folder.File{Object: o, Path: path}, segment.NewFinder(), errors.New("enough")
	seen, step := 0, 1
	err = f.EachOfTurn(ctx, func(_ string, picture frame.Frame) error {
		if len(previews) == maxPreviews && seen%step == 0 {
			for i := range maxPreviews / 2 {
				previews[i] = previews[2*i]
			}
			previews, step = previews[:maxPreviews/2], 2*step
		}
		if seen++; (seen-1)%step != 0 {
			return nil
		}
		p, err := preview(picture, finder)
		if previews = append(previews, p); err == nil && coverOnly && p.Doubt == "" {
			return enough
		}
		return err
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	for i := range previews {
		switch p := &previews[i]; {
		case f.IsMesh():
			p.Doubt = "" // A flat part vanishes from some sides.
		case f.IsVideo():
			p.Name = fmt.Sprintf("%s#%d-%d", o.NameOf(path), i*step, min(i*step+step, seen)-1)
		default:
			p.Name = o.NameOf(path)
		}
	}
	if coverOnly && len(previews) > 1 {
		previews = []Preview{previews[len(previews)-1]}
	}
	return previews, nil
}

func preview(picture frame.Frame, finder *segment.Finder) (Preview, error) {
	region, doubt := subject(finder.Find(picture))
	shown := attempt{picture: picture}
	if region != nil {
		if picture.Masked() {
			shown.picture = flatten(picture)
		}
		// The cause of a doubt may lie anywhere. Otherwise a square on the diagonal changes little as the object turns.
		shown.region = &frame.Region{Runs: region.Runs, Box: picture.Bounds()}
		if b := region.Box; doubt == "" {
			side := int(math.Hypot(float64(b.W), float64(b.H)))
			shown.region.Box = frame.Box{X: b.X - (side-b.W)/2, Y: b.Y - (side-b.H)/2, W: side, H: side}
		}
	}
	var m Mistake
	err := m.illustrate(&shown, nil)
	return Preview{JPEG: m.Picture, Mask: m.Mask, Doubt: doubt}, err
}

// flatten puts a backdrop behind a transparent picture: a pale blue, which shows white, grey and black objects.
func flatten(picture frame.Frame) frame.Frame {
	flat, backdrop := frame.New(picture.Width, picture.Height), [frame.Channels]uint8{240, 218, 203}
	for i, level := range picture.Pix {
		alpha := int(picture.Alpha[i/frame.Channels])
		flat.Pix[i] = uint8((alpha*int(level) + (255-alpha)*int(backdrop[i%frame.Channels])) / 255)
	}
	return flat
}
