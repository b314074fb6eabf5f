package simd

// Bands is the number of equal ranges of luma that a Key tells apart.
const Bands = 16

// Key describes a backdrop, so that pixels can be told from it. The assembly
// relies on the order of its fields.
type Key struct {
	// RedGreen and BlueYellow are the backdrop's chroma in each band of luma.
	RedGreen, BlueYellow [Bands]uint8
	// WeakChroma and StrongChroma are city-block distances from that chroma.
	WeakChroma, StrongChroma [Bands]uint8
	// WeakLuma, Brighter and Darker are distances from the backdrop's luma, up
	// to 255. The last two make a pixel strong.
	WeakLuma, Brighter, Darker uint32
}

// Opponents returns a pixel's luma and its two chromas, which are 128 for grey.
func Opponents(b, g, r uint8) (luma, redGreen, blueYellow uint8) {
	return average(average(b, r), g), average(r, ^g), average(b, ^average(r, g))
}

// Compare returns a pixel's luma, and its chroma's distance from the backdrop's.
func (k *Key) Compare(pixel *[3]byte) (luma, chroma uint8) {
	y, u, v := Opponents(pixel[0], pixel[1], pixel[2])
	return y, addClamp(distance(u, k.RedGreen[y/Bands]), distance(v, k.BlueYellow[y/Bands]))
}

// pixelBlock is the number of pixels that the byte kernels take at once.
const pixelBlock = 32

// Row compares one row of three-byte pixels with the backdrop, whose luma at x
// is profile[x]-drop. It writes each pixel's luma, a bit in weak for each pixel
// that differs from the backdrop, and a bit in strong for each that differs a lot.
func (k *Key) Row(luma, weak, strong, pixels, profile []byte, drop uint8) {
	n, done := len(luma), 0
	_, _, _, _ = pixels[3*n-1], profile[n-1], weak[(n-1)/8], strong[(n-1)/8]
	if vector && n >= pixelBlock {
		keyVector(&luma[0], &weak[0], &strong[0], &pixels[0], &profile[0], k, int(drop), n/pixelBlock)
		done = n &^ (pixelBlock - 1)
		// One more block, overlapping the last, leaves under a byte of pixels.
		if x := n&^7 - pixelBlock; x+pixelBlock > done {
			keyVector(&luma[x], &weak[x/8], &strong[x/8], &pixels[3*x], &profile[x], k, int(drop), 1)
			done = x + pixelBlock
		}
	}
	for x := done; x < n; x++ {
		y, chroma := k.Compare((*[3]byte)(pixels[3*x:]))
		band := y / Bands
		expected := subClamp(profile[x], drop)
		isStrong := chroma >= k.StrongChroma[band] ||
			subClamp(y, expected) >= uint8(k.Brighter) || subClamp(expected, y) >= uint8(k.Darker)
		luma[x] = y
		putBit(strong, x, isStrong)
		putBit(weak, x, isStrong || chroma >= k.WeakChroma[band] || distance(y, expected) >= uint8(k.WeakLuma))
	}
}

// Edges marks the sharp changes in a plane of luma, from index at onward. The
// change along an axis is that between the neighbours near pixels away or, for a
// line thinner than that, between one of them and the pixel itself. The two axes'
// changes are sharp if together they reach both least and a quarter of the larger
// difference far pixels away, so that the soft shadow beside a dark object has no
// edge. Each byte of bits takes eight pixels, and its length must be a multiple of four.
func Edges(bits, luma []byte, at, stride, near, far int, least uint8) {
	n := 8 * len(bits)
	_, _ = luma[at-far*stride], luma[at+far*stride+n-1]
	if vector {
		edgesVector(&bits[0], &luma[at], &luma[at-near], &luma[at-far], &luma[at+near], &luma[at+far],
			&luma[at-near*stride], &luma[at-far*stride], &luma[at+near*stride], &luma[at+far*stride], int(least), n/pixelBlock)
		return
	}
	for x := range n {
		across := func(offset int) uint8 { return distance(luma[at+x-offset], luma[at+x+offset]) }
		threshold := max(least, average(average(max(across(far), across(far*stride)), 0), 0))
		change := func(offset int) uint8 { return max(across(offset), distance(luma[at+x-offset], luma[at+x])) }
		putBit(bits, x, addClamp(change(near), change(near*stride)) >= threshold)
	}
}

// putBit sets bit x, in a row that is written from left to right.
func putBit(bits []byte, x int, on bool) {
	if x%8 == 0 {
		bits[x/8] = 0
	}
	if on {
		bits[x/8] |= 1 << (x % 8)
	}
}

// These work in ints, for which the compiler picks the larger without a branch.

func average(a, b uint8) uint8  { return uint8((uint(a) + uint(b) + 1) / 2) }
func distance(a, b uint8) uint8 { return uint8(max(int(a)-int(b), int(b)-int(a))) }
func addClamp(a, b uint8) uint8 { return uint8(min(uint(a)+uint(b), 255)) }
func subClamp(a, b uint8) uint8 { return uint8(max(int(a)-int(b), 0)) }
