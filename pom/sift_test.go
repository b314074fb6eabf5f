//go:build opencv

package pom

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gocv.io/x/gocv"
)

// openCVSIFT returns OpenCV's points that lie well within a picture, and their descriptors in our order and square-rooted.
func openCVSIFT(t *testing.T) (scene Scene, points []Pose, descriptors [][]float32) {
	const side = 380
	f := leaves(1, side, side, Pose{complex(side/2, side/2), 1.3})
	picture, err := gocv.NewMatFromBytes(side, side, gocv.MatTypeCV8UC3, f.Pix)
	if err != nil {
		t.Fatal(err)
	}
	sift, mask := gocv.NewSIFT(), gocv.NewMat()
	keys, rows := sift.DetectAndCompute(picture, mask)
	for i, key := range keys {
		// A key's size is two sigmas, and a cell is three.
		cell := 1.5 * key.Size
		if cell < cellPixels || min(key.X, key.Y, side-key.X, side-key.Y) < 3*cell {
			continue
		}
		descriptor := make([]float32, SIFTLength)
		for j := range descriptor {
			// OpenCV counts its bins counter-clockwise on the screen.
			descriptor[j] = float32(math.Sqrt(float64(rows.GetFloatAt(i, j/8*8+(8-j%8)%8))))
		}
		points, descriptors = append(points, Pose{complex(key.X+0.25, key.Y+0.25), cmplx.Rect(cell, key.Angle*math.Pi/180)}), append(descriptors, standardised(descriptor))
	}
	for _, c := range []interface{ Close() error }{&picture, &sift, &mask, &rows} {
		if err := c.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if len(points) < 200 {
		t.Fatalf("OpenCV found only %d points", len(points))
	}
	new(Scanner).Scan(&scene, f)
	return scene, points, descriptors
}

// standardised takes out the mean and the length, so that the correlation of two is one less half their squared distance.
func standardised(x []float32) []float32 {
	var mean float32
	for _, v := range x {
		mean += v / float32(len(x))
	}
	length := float32(math.Sqrt(distance(x, slices.Repeat([]float32{mean}, len(x)))))
	for i := range x {
		x[i] = (x[i] - mean) / length
	}
	return x
}

func TestDescriptorsAgreeWithOpenCV(t *testing.T) {
	scene, points, theirs := openCVSIFT(t)
	var d describer
	agreement := func(entry func(cell, bin int) int) (correlation, matched float64) {
		for i, point := range points {
			own, ours := make([]float32, DescriptorLength), make([]float32, SIFTLength)
			d.Describe(own, &scene.Pyramid, point)
			for j := range ours {
				ours[j] = own[entry(j/8, j%8)]
			}
			correlation += 1 - distance(standardised(ours), theirs[i])/2
			if nearest(ours, len(theirs), func(j int) []float32 { return theirs[j] }) == i {
				matched++
			}
		}
		return correlation / float64(len(points)), matched / float64(len(points))
	}
	const leastCorrelation, leastMatched = 0.9, 0.97
	if correlation, matched := agreement(func(cell, bin int) int { return 8*cell + bin }); correlation < leastCorrelation || matched < leastMatched {
		t.Errorf("the mean correlation is %.3f, and %.3f of ours are nearest to OpenCV's of the same point", correlation, matched)
	}
	for name, entry := range map[string]func(cell, bin int) int{
		"bins reversed":    func(cell, bin int) int { return 8*cell + (8-bin)%8 },
		"bins shifted":     func(cell, bin int) int { return 8*cell + (bin+1)%8 },
		"cells transposed": func(cell, bin int) int { return 8*(cell%4*4+cell/4) + bin },
	} {
		if correlation, matched := agreement(entry); correlation >= leastCorrelation || matched >= leastMatched {
			t.Errorf("with %s the test would pass, at %.3f and %.3f", name, correlation, matched)
		}
	}
}

func TestDirectionsAgreeWithOpenCV(t *testing.T) {
	scene, points, _ := openCVSIFT(t)
	var d describer
	agreed := 0
	for _, point := range points {
		ours := d.orient(nil, &scene.Pyramid, Pose{point.At, complex(point.Size(), 0)})
		// Either may give a place several directions. Our first must be within 20 degrees of one of OpenCV's, as one in seven would be by chance.
		if len(ours) > 0 && slices.ContainsFunc(points, func(p Pose) bool {
			return p.At == point.At && math.Abs(cmplx.Phase(p.Axis/ours[0].Axis)) < 20*math.Pi/180
		}) {
			agreed++
		}
	}
	if agreed < len(points)*3/4 {
		t.Errorf("%d of %d directions agree", agreed, len(points))
	}
}
