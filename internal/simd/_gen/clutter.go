package main

import "fmt"

func init() {
	groups["clutter_kernels"] = func(add adder) {
		add("harmonicsVector", harmonics)
		add("gatherVector", gather)
		add("softenVector", soften)
		add("scaleVector", scale)
		add("likenVector", liken)
		add("rootsVector", roots)
		add("weighVector", weigh)
	}
}

// cellBytes is the size of a simd.Cell.
const cellBytes = 64

// root allows zero and less, for which it returns next to nothing.
func (k *kernel) root(x *value) *value {
	x = k.max(x, k.float(1e-12))
	if k.target.neon {
		return k.mul(x, k.inverseRoot(x))
	}
	return k.sqrt(x)
}

func (k *kernel) oneOverRoot(x *value) *value {
	if k.target.neon {
		return k.inverseRoot(x)
	}
	return k.overRoot(k.float(1), x)
}

func (k *kernel) negate(x *value) *value {
	return k.unary(fmt.Sprintf("VXORPS constants<>+%d(SB),", k.data.offset(uint32(1<<31))), "fneg", x)
}

func harmonics(k *kernel) {
	out, plane := k.arg("out", "*float32")(), k.arg("plane", "int")()
	up, middle, down := k.arg("up", "*float32")(), k.arg("middle", "*float32")(), k.arg("down", "*float32")()
	half, least := k.clone(plane), k.float(1e-6)
	for range 3 {
		k.addTo(half, half)
	}
	k.repeat(k.arg("blocks", "int")(), func() {
		gx, gy := k.sub(k.load(middle, 4), k.load(middle, -4)), k.sub(k.load(down, 0), k.load(up, 0))
		square := k.addProduct(k.mul(gx, gx), gy, gy)
		power := k.add(square, least)
		inverse := k.oneOverRoot(power)
		k.store(k.mul(power, inverse), out, 0)
		// Chebyshev's recurrence, z[n+1] = 2·cos·z[n] - z[n-1], takes one multiply-add in place, if orders 2, 3 and 6 are held negated.
		twiceCos, at := k.mul(k.add(gx, gx), inverse), out
		z := [2][2]*value{{k.mul(square, inverse), k.zero()}, {gx, gy}}
		for order := 1; order <= 6; order++ {
			at = k.plus(at, plane)
			for part, to := range []*value{at, k.plus(at, half)} {
				x := z[order%2][part]
				if order%2 == 0 {
					k.subProduct(x, twiceCos, z[1][part])
				} else if order > 1 {
					k.addProduct(x, twiceCos, z[0][part])
				}
				if order%4 >= 2 {
					x = k.negate(x)
				}
				k.store(x, to, 0)
			}
		}
		k.advance(32, out, up, middle, down)
	})
}

func gather(k *kernel) {
	out, upper, lower := k.arg("out", "*Cell")(), k.arg("upper", "*Cell")(), k.arg("lower", "*Cell")()
	taps, turn := k.arg("taps", "*Tap")(), k.arg("turn", "*Cell")()
	cos, sin := k.load(turn, 0), k.load(turn, 32)
	k.repeat(k.arg("cells", "int")(), func() {
		offset := k.loadIndex(taps, 16)
		re, im := k.zero(), k.zero()
		for row, start := range []*value{upper, lower} {
			at := k.plus(start, offset)
			for column := range 2 {
				weight := k.factorAt(taps, 4*(2*row+column))
				k.addScaled(re, k.load(at, column*cellBytes), weight)
				k.addScaled(im, k.load(at, column*cellBytes+32), weight)
			}
		}
		k.store(k.addProduct(k.mul(re, cos), im, sin), out, 0)
		k.store(k.subProduct(k.mul(im, cos), re, sin), out, 32)
		k.advance(cellBytes, out)
		k.advance(20, taps)
	})
}

// total puts the sum of the eight floats in every lane.
func (k *kernel) total(x *value) *value {
	return k.define(repeated,
		"VPERM2F128 $$1, $1, $1, $0; VADDPS $1, $0, $0; VPERMILPS $$0x4e, $0, $2; VADDPS $2, $0, $0; VPERMILPS $$0xb1, $0, $2; VADDPS $2, $0, $0",
		"fadd $0.4s, $1.4s, $1^.4s; faddp $0.4s, $0.4s, $0.4s; faddp $0.4s, $0.4s, $0.4s", x, k.fresh(repeated))
}

func soften(k *kernel) {
	squares, cell, by := k.arg("squares", "*float32")(), k.arg("cell", "*Cell")(), k.arg("by", "*Softening")()
	turning, sum := k.wideConstant([8]float32{0, 1, 1, 1, 1, 1, 1, 0}), k.zero()
	k.repeat(k.arg("cells", "int")(), func() {
		edge, luma, halves := k.splat(cell, 0), k.splat(cell, 32), []*value{k.load(cell, 0), k.load(cell, 32)}
		power := k.total(k.mul(k.addProduct(k.mul(halves[0], halves[0]), halves[1], halves[1]), turning))
		for half, x := range halves {
			factor := func(field int) *value { return k.load(by, field*cellBytes+32*half) }
			level := k.addProduct(k.addProduct(factor(2), factor(0), edge), factor(1), luma)
			soft := k.overRoot(x, k.addProduct(k.mul(level, k.addProduct(k.duplicate(level), factor(3), k.abs(x))), factor(4), power))
			k.store(soft, cell, 32*half)
			k.addProduct(sum, soft, soft)
		}
		k.advance(cellBytes, cell)
	})
	k.store(sum, squares, 0)
}

func scale(k *kernel) {
	cell, by := k.arg("cell", "*Cell")(), k.arg("by", "*Cell")()
	first, second := k.load(by, 0), k.load(by, 32)
	k.repeat(k.arg("cells", "int")(), func() {
		k.store(k.mul(k.load(cell, 0), first), cell, 0)
		k.store(k.mul(k.load(cell, 32), second), cell, 32)
		k.advance(cellBytes, cell)
	})
}

func liken(k *kernel) {
	out, a, b := k.arg("out", "*float32")(), k.arg("a", "*Cell")(), k.arg("b", "*Cell")()
	by := k.arg("by", "*Tolerance")()
	scales, shifts := []*value{k.load(by, 0), k.load(by, 32)}, []*value{k.load(by, cellBytes), k.load(by, cellBytes+32)}
	sum, one := k.zero(), k.float(1)
	k.repeat(k.arg("cells", "int")(), func() {
		gap := func(half int) *value {
			return k.mul(k.sub(k.sub(k.load(a, 32*half), k.load(b, 32*half)), shifts[half]), scales[half])
		}
		first, second := gap(0), gap(1)
		// Every lane holds the same, so NEON takes the reciprocal in one register, and only the sum's first half counts.
		k.emit("VADDPS $2, $1, $3; VDIVPS $3, $2, $4; VADDPS $4, $0, $0",
			"fadd $3.4s, $1.4s, $2.4s; frecpe $4.4s, $3.4s; frecps $5.4s, $4.4s, $3.4s; fmul $4.4s, $4.4s, $5.4s;"+
				"frecps $5.4s, $4.4s, $3.4s; fmla $0.4s, $4.4s, $5.4s",
			sum, k.total(k.addProduct(k.mul(first, first), second, second)), one, k.fresh(repeated), k.fresh(repeated), k.fresh(repeated))
		k.advance(cellBytes, a, b)
	})
	k.store(sum, out, 0)
}

func roots(k *kernel) {
	x := k.arg("x", "*float32")()
	gain := k.splat(k.arg("gain", "*float32")(), 0)
	k.repeat(k.arg("blocks", "int")(), func() {
		k.store(k.root(k.mul(k.load(x, 0), gain)), x, 0)
		k.advance(32, x)
	})
}

func weigh(k *kernel) {
	out, a, b := k.arg("out", "*float32")(), k.arg("a", "*Cell")(), k.arg("b", "*Cell")()
	first, second := k.zero(), k.zero()
	k.repeat(k.arg("cells", "int")(), func() {
		k.addProduct(first, k.load(a, 0), k.load(b, 0))
		k.addProduct(second, k.load(a, 32), k.load(b, 32))
		k.advance(cellBytes, a, b)
	})
	k.store(k.add(first, second), out, 0)
}
