package simd

import "math"

// WarpSpare is how many bytes past its last pixel Warp.Row may overwrite.
const WarpSpare = 4

// Warp draws rows of a picture that is turned, bent and relit. The assembly
// relies on the order of its fields.
type Warp struct {
	// Pixel x of a row lies at (u, v) = (U + x·StepU, V + x·StepV) from the picture's middle.
	U, V, StepU, StepV float32
	// It shows the picture at (u + MiddleX - Bend·u², v + MiddleY), kept between 0 and (Right, Bottom).
	MiddleX, MiddleY, Bend float32
	// Its light is 256 + mask·(u·SlantU + v·SlantV), rounded down.
	SlantU, SlantV float32
	// Noise is what one step of grain adds.
	Noise         float32
	Right, Bottom float32
	// Stride is the number of texels in a row. There must be one more past Right, and a row past Bottom.
	Stride int32
	// Tones is what each level of each channel becomes under a light of 1.
	Tones [3][256]float32
}

// Texel packs a pixel and its mask for a Warp.
func Texel(pixel [3]uint8, mask uint8) uint32 {
	return uint32(pixel[0]) | uint32(pixel[1])<<8 | uint32(pixel[2])<<16 | uint32(mask)<<24
}

// Row draws Lanes three-byte pixels for each byte of bits, by bilinear
// interpolation, and sets the bits of those whose mask is at least half on.
func (w *Warp) Row(pixels, bits []byte, texels []uint32, grain [3][]int8) {
	n, stride := Lanes*len(bits), int(w.Stride)
	_, _ = pixels[3*n+WarpSpare-1], texels[(int(w.Bottom)+1)*stride+int(w.Right)+1]
	_, _, _ = grain[0][n-1], grain[1][n-1], grain[2][n-1]
	if vector {
		warpVector(&pixels[0], &bits[0], &texels[0], &texels[stride], &grain[0][0], &grain[1][0], &grain[2][0], w, len(bits))
		return
	}
	for x := range n {
		// The conversions keep products from being fused, as they are not in the kernels.
		u, v := float32(float32(x)*w.StepU)+w.U, float32(float32(x)*w.StepV)+w.V
		across := int(256 * min(max(u+w.MiddleX-float32(u*u*w.Bend), 0), w.Right))
		down := int(256 * min(max(v+w.MiddleY, 0), w.Bottom))
		near := texels[down>>8*stride+across>>8:]
		texel := mixTexels(mixTexels(near[0], near[1], across), mixTexels(near[stride], near[stride+1], across), down)
		putBit(bits, x, texel>>31 != 0)
		light := 256 + float32(math.Floor(float64((float32(u*w.SlantU)+float32(v*w.SlantV))*float32(texel>>24))))
		for c := range w.Tones {
			pixels[3*x+c] = uint8(min(max(w.Tones[c][uint8(texel>>(8*c))]*light+float32(grain[c][x])*w.Noise+0.5, 0), 255))
		}
	}
}

// mixTexels goes from a toward b by the low byte of position, in 256ths.
func mixTexels(a, b uint32, position int) uint32 {
	const evenBytes, halves = 0x00ff00ff, 0x00800080
	t := uint32(position & 255)
	return ((a&evenBytes)*(256-t)+(b&evenBytes)*t+halves)>>8&evenBytes | ((a>>8&evenBytes)*(256-t)+(b>>8&evenBytes)*t+halves)&^evenBytes
}
