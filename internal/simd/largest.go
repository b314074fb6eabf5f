package simd

// Largest returns the index of a largest value.
func Largest(values *[Lanes * Lanes]float32) int {
	var tops [Lanes]float32
	if vector {
		largestVector(&tops[0], &values[0], 1)
	} else {
		tops = [Lanes]float32(values[:])
		for i, x := range values {
			tops[i%Lanes] = max(tops[i%Lanes], x)
		}
	}
	at, top := 0, tops[0]
	for lane, x := range tops {
		if x > top {
			at, top = lane, x
		}
	}
	for at+Lanes < len(values) && values[at] != top {
		at += Lanes
	}
	return at
}
