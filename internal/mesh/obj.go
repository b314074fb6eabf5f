package mesh

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"turnsight/internal/disk"
)

func (b *builder) parseOBJ(data []byte) error {
	var material int32
	var face []corner
	scratch, full := make([]float64, 6), 1.0
	err := eachLine(string(disk.Text(data)), func(keyword, rest string) error {
		switch keyword {
		case "v":
			v, err := numbers(scratch, rest, 3)
			if err != nil {
				return err
			}
			if len(v) == 6 {
				if slices.Max(v[3:]) >= 2 {
					full = 255
				}
				b.colourUpTo(len(b.Points))
				b.Colours = append(b.Colours, colourOf(v[3:], full))
			}
			return b.addPoint(v[0], v[1], v[2])
		case "vt":
			if len(b.UVs) == maxPoints {
				return errTooMany
			}
			scratch[1] = 0
			_, err := numbers(scratch, rest, 1)
			b.UVs = append(b.UVs, [2]float32{float32(scratch[0]), float32(scratch[1])})
			return err
		case "f":
			face = face[:0]
			for word, rest := cutWord(rest); word != "" && word[0] != '#' && len(face) <= maxCorners; word, rest = cutWord(rest) {
				c, err := b.parseCorner(word)
				if err != nil {
					return err
				}
				face = append(face, c)
			}
			return b.addFace(face, material)
		case "usemtl":
			material = b.material(rest)
		case "mtllib":
			if len(b.libraries) < maxFiles && !slices.Contains(b.libraries, rest) {
				b.libraries = append(b.libraries, rest)
			}
		}
		return nil
	})
	if b.Colours != nil {
		b.colourUpTo(len(b.Points))
	}
	return err
}

// colourUpTo gives grey to points that came without a colour.
func (b *builder) colourUpTo(points int) {
	for len(b.Colours) < points {
		b.Colours = append(b.Colours, grey)
	}
}

// parseCorner reads v, v/vt, v//vn or v/vt/vn, which count from 1, or back from the last if negative.
func (b *builder) parseCorner(word string) (corner, error) {
	index := func(text string, count int) (int32, error) {
		i, err := strconv.ParseInt(text, 10, 32)
		if i < 0 {
			i += int64(count) + 1
		}
		return int32(i - 1), err
	}
	first, rest, _ := strings.Cut(word, "/")
	point, err := index(first, len(b.Points))
	c := corner{point, -1}
	if second, _, _ := strings.Cut(rest, "/"); second != "" && err == nil {
		c.uv, err = index(second, len(b.UVs))
	}
	if err != nil {
		return c, fmt.Errorf("%.20q is not a corner of a face", word)
	}
	return c, nil
}

// parseMTL reads a material file. It cannot fail: a part can be drawn without its colours.
func (b *builder) parseMTL(data []byte, find func(name string) string) {
	var current int32
	_ = eachLine(string(disk.Text(data)), func(keyword, rest string) error {
		switch {
		case keyword == "newmtl":
			current = b.material(rest)
		case keyword == "kd":
			if rgb, err := numbers(make([]float64, 3), rest, 1); err == nil {
				b.Materials[current].Colour = colourOf(append(rgb, rgb[0], rgb[0]), 1)
			}
		case keyword == "map_kd":
			b.setTexture(current, withoutOptions(rest), find)
		case strings.HasPrefix(keyword, "map_") || slices.Contains([]string{"bump", "norm", "disp", "decal", "refl"}, keyword):
			b.noteImage(find(withoutOptions(rest)))
		}
		return nil
	})
}

// withoutOptions returns the file name, which may hold spaces, from such as "-s 1 1 1 -clamp on my part.png".
func withoutOptions(text string) string {
	for option := ""; ; {
		word, rest := cutWord(text)
		_, err := number(word)
		switch {
		case rest == "":
			return word
		case word[0] == '-' && err != nil:
			option = word
		case option == "-imfchan" || option == "-type" || option == "-colorspace":
			option = ""
		case option == "" || err != nil && word != "on" && word != "off":
			return strings.TrimSpace(text)
		}
		text = rest
	}
}
