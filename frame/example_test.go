package frame_test

import (
	"fmt"

	"turnsight/frame"
)

func Example() {
	f := frame.New(8, 6)
	*f.At(2, 2) = [frame.Channels]byte{40, 80, 200} // blue, green, red

	part := f.Crop(frame.Box{X: 2, Y: 2, W: 4, H: 2})
	fmt.Println(part.Bounds(), *part.Reduced(2, 1).At(0, 0))
	// Output: {0 0 4 2} [10 20 50]
}
