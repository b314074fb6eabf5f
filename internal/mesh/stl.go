package mesh

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"turnsight/internal/disk"
)

const stlHeader, stlRecord = 84, 50 // bytes

// parseSTL goes by content, as binary files may start with "solid" too, and may be padded at the end.
func (b *builder) parseSTL(data []byte) error {
	b.Up = r3.Vec{Z: 1}
	var count int64
	if len(data) >= stlHeader {
		count = int64(binary.LittleEndian.Uint32(data[stlHeader-4:]))
	}
	body := data[min(stlHeader, len(data)):]
	// Text in place of the count reads as more triangles than the largest file holds.
	if count == 0 || count*stlRecord > int64(len(body)) {
		head := string(disk.Text(data[:min(len(data), 4*stlHeader)]))
		word, _ := cutWord(head)
		switch {
		case strings.HasPrefix(strings.ToLower(word), "solid") && !strings.Contains(head[min(stlHeader-4, len(head)):], "\x00"):
			return b.parseTextSTL(data)
		case !bytes.Contains(data[:min(len(data), stlHeader)], []byte{0}):
			return errors.New("it is not an STL file")
		case count > MaxTriangles:
			return errTooMany
		case count > 0 || len(data) < stlHeader || len(body)%stlRecord != 0:
			return errTruncated
		}
		count = int64(len(body) / stlRecord) // A streaming writer never went back to fill it in.
	}
	if count > MaxTriangles {
		return errTooMany
	}
	b.Points, b.Triangles = make([]r3.Vec, 0, 3*count), make([]Triangle, 0, count)
	for i := range int32(count) {
		const normal = 12 // bytes
		if err := b.addPoints(body[int(i)*stlRecord+normal:], 3); err != nil {
			return err
		}
		b.addTriangle(corner{3 * i, -1}, corner{3*i + 1, -1}, corner{3*i + 2, -1}, 0)
	}
	return nil
}

func float(data []byte) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
}

// addPoints reads points of three little-endian floats each.
func (b *builder) addPoints(data []byte, count int) (err error) {
	for i := 0; i < count && err == nil; i++ {
		err = b.addPoint(float(data[12*i:]), float(data[12*i+4:]), float(data[12*i+8:]))
	}
	return err
}

// parseTextSTL reads every solid in the file.
func (b *builder) parseTextSTL(data []byte) error {
	var face []corner
	scratch, ended := make([]float64, 3), false
	err := eachLine(string(disk.Text(data)), func(keyword, rest string) (err error) {
		switch keyword {
		case "vertex":
			if _, err := numbers(scratch, rest, 3); err != nil {
				return err
			}
			face, ended = append(face, corner{int32(len(b.Points)), -1}), false
			return b.addPoint(scratch[0], scratch[1], scratch[2])
		case "endloop":
			err, face = b.addFace(face, 0), face[:0]
		case "endsolid", "end":
			ended = true
		}
		return err
	})
	if err == nil && !ended {
		return errTruncated
	}
	return err
}
