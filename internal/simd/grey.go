package simd

const (
	// GreyBlock is what the length of a blended grey row must be a multiple of.
	GreyBlock = 32
	// GreyUnit is what BlendGrey makes of one level. In thousandths, ITU-R BT.601's weights are whole numbers.
	GreyUnit = 1000
)

// BlendGrey writes the weighted sum of the greys of len(weights) rows, each of len(dst) blue, green and red pixels.
func BlendGrey(dst []float32, rows []byte, weights []float32) {
	stride := 3 * len(dst)
	_ = rows[stride*len(weights)-1]
	if vector {
		blendGreyVector(&dst[0], &rows[0], stride, &weights[0], len(weights), len(dst)/GreyBlock)
		return
	}
	blendGreyPlain(dst, rows, weights)
}

func blendGreyPlain(dst []float32, rows []byte, weights []float32) {
	clear(dst)
	for tap, weight := range weights {
		for x := range dst {
			p := rows[3*(tap*len(dst)+x):][:3]
			dst[x] += weight * float32(114*int32(p[0])+587*int32(p[1])+299*int32(p[2]))
		}
	}
}
