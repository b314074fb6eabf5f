package thumbnail_test

import (
	"bytes"
	"fmt"
	"image/jpeg"

	"turnsight/frame"
	"turnsight/internal/panel/thumbnail"
)

func Example() {
	red := frame.Frame{Width: 1001, Height: 2, Pix: bytes.Repeat([]byte{0, 0, 255}, 2002)}
	small, _ := jpeg.Decode(bytes.NewReader(thumbnail.JPEG(red, 400)))
	r, _, b, _ := small.At(333, 0).RGBA()
	fmt.Println(small.Bounds().Size(), r>>12, b>>12)
	// Output: (334,1) 15 0
}
