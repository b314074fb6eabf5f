package main

import "fmt"

func init() {
	groups["warp_kernels"] = func(add adder) { add("warpVector", warp) }
}

// The offsets of simd.Warp's fields.
const (
	warpU = 4 * iota
	warpV
	warpStepU
	warpStepV
	warpMiddleX
	warpMiddleY
	warpBend
	warpSlantU
	warpSlantV
	warpNoise
	warpRight
	warpBottom
	warpStride
	warpTones
)

func warp(k *kernel) {
	pixels, bits := k.arg("pixels", "*byte")(), k.arg("bits", "*byte")()
	rows := [2]*value{k.arg("upper", "*uint32")(), k.arg("lower", "*uint32")()}
	grains := []*value{k.arg("blue", "*int8")(), k.arg("green", "*int8")(), k.arg("red", "*int8")()}
	settings := k.arg("warp", "*Warp")()
	tones := make([]*value, len(grains))
	for c := range tones {
		tones[c] = k.clone(settings)
		k.advance(warpTones+4*256*c, tones[c])
	}
	setting := func(offset int) *value { return k.splat(settings, offset) }
	and := func(x *value, mask uint32) *value { return k.andBits(x, k.constant(mask)) }
	// mix works on two channels at once, as words.
	mix := func(a, b, weight *value) *value {
		return k.binary("VPADDW", "add", "8h", a, k.binary("VPMULHRSW", "sqrdmulh", "8h", k.binary("VPSUBW", "sub", "8h", b, a), weight))
	}
	// locate splits a position into a whole texel and mix's weight for the next.
	locate := func(at *value, limit int) (whole, weight *value) {
		fixed := k.toInt(k.mul(k.min(k.max(at, k.float(0)), setting(limit)), k.float(256)))
		weight = k.shiftLeft(and(fixed, 255), 7)
		return k.shiftRight(fixed, 8), k.or(weight, k.shiftLeft(weight, 16))
	}
	x := k.wideConstant([8]float32{0, 1, 2, 3, 4, 5, 6, 7})
	k.repeat(k.arg("blocks", "int")(), func() {
		u, v := k.add(k.mul(x, setting(warpStepU)), setting(warpU)), k.add(k.mul(x, setting(warpStepV)), setting(warpV))
		slant := k.add(k.mul(u, setting(warpSlantU)), k.mul(v, setting(warpSlantV)))
		column, across := locate(k.sub(k.add(u, setting(warpMiddleX)), k.mul(k.mul(u, u), setting(warpBend))), warpRight)
		row, down := locate(k.add(v, setting(warpMiddleY)), warpBottom)
		index := k.binary("VPADDD", "add", "4s", k.binary("VPMULLD", "mul", "4s", row, setting(warpStride)), column)
		var even, odd [2]*value
		for i, texels := range rows {
			left, right := k.gatherPairs(texels, index)
			even[i] = mix(and(left, 0xff00ff), and(right, 0xff00ff), across)
			odd[i] = mix(k.highBytes(left), k.highBytes(right), across)
		}
		blueRed, greenMask := mix(even[0], even[1], down), mix(odd[0], odd[1], down)
		k.storeSigns(k.shiftLeft(greenMask, 8), bits)
		light := k.add(k.floor(k.mul(slant, k.unary("VCVTDQ2PS", "scvtf", k.shiftRight(greenMask, 16)))), k.float(256))
		lit := func(c int, level *value) *value {
			sum := k.addProduct(k.mul(k.gatherWords(tones[c], level), light), k.widenSigned(grains[c]), setting(warpNoise))
			return k.toInt(k.min(k.max(k.add(sum, k.float(0.5)), k.float(0)), k.float(255)))
		}
		packed := k.or(lit(0, and(blueRed, 255)), k.shiftLeft(lit(1, and(greenMask, 255)), 8))
		k.storeTriples(k.or(packed, k.shiftLeft(lit(2, k.shiftRight(blueRed, 16)), 16)), pixels)
		k.emit("VADDPS $1, $0, $0", "fadd $0%.4s, $0%.4s, $1.4s", x, k.float(8))
		k.advance(24, pixels)
		k.advance(8, grains...)
		k.advance(1, bits)
	})
	k.interleave()
}

// Whole numbers of 32 bits, eight to a vector.

func (k *kernel) shiftLeft(x *value, by int) *value {
	return k.define(vector, fmt.Sprintf("VPSLLD $$%d, $1, $0", by), fmt.Sprintf("shl $0%%.4s, $1%%.4s, #%d", by), x)
}

func (k *kernel) shiftRight(x *value, by int) *value {
	return k.define(vector, fmt.Sprintf("VPSRLD $$%d, $1, $0", by), fmt.Sprintf("ushr $0%%.4s, $1%%.4s, #%d", by), x)
}

// highBytes moves the odd bytes down over the even.
func (k *kernel) highBytes(x *value) *value {
	return k.define(vector, "VPSRLW $$8, $1, $0", "ushr $0%.8h, $1%.8h, #8", x)
}

// gatherTwo returns the NEON text that loads, into two neighbouring lanes of a register, the entries
// of table $1 at pair number pair of the indices $2. Filling a first lane does not wait for the register.
func gatherTwo(pair int, register, size string) string {
	half := []string{"", "^"}[pair/2]
	return fmt.Sprintf("umov x15, $2%s.d[%d]; add x16, $x1, w15, uxtw #2; lsr x15, x15, #32; add x15, $x1, x15, lsl #2;", half, pair%2) +
		fmt.Sprintf("ldr $%s%s, [x16]; ld1 {$%[2]s.%[1]s}[1], [x15];", size, register)
}

// gatherWords loads the entries of a table at eight indices.
func (k *kernel) gatherWords(table, indices *value) *value {
	neon := ""
	for half, to := range []string{"0", "0^"} {
		neon += gatherTwo(2*half, to, "s") + gatherTwo(2*half+1, "3", "s") + fmt.Sprintf("zip1 $%s.2d, $%[1]s.2d, $3.2d;", to)
	}
	return k.define(vector, "VPCMPEQD $3, $3, $3; VPXOR $0, $0, $0; VPGATHERDD $3, ($1)($2*4), $0", neon, table, indices, k.fresh(repeated))
}

// gatherPairs also loads the entries after those.
func (k *kernel) gatherPairs(table, indices *value) (first, second *value) {
	first, second = k.fresh(vector), k.fresh(vector)
	neon := ""
	for half, high := range []string{"", "^"} {
		neon += gatherTwo(2*half, "3", "d") + gatherTwo(2*half+1, "5", "d") + fmt.Sprintf("uzp1 $0%s.4s, $3.4s, $5.4s; uzp2 $4%[1]s.4s, $3.4s, $5.4s;", high)
	}
	// AVX2 gathers four pairs at a time, in the order that its shuffles within halves need.
	const four = "VPCMPEQD $3, $3, $3; VPXOR $%d, $%[1]d, $%[1]d; VPGATHERDQ $3, ($1)($x0*4), $%[1]d;"
	avx2 := "VPERMQ $$0x08, $2, $0;" + fmt.Sprintf(four, 5) + "VPERMQ $$0x0d, $2, $0;" + fmt.Sprintf(four, 4) +
		"VSHUFPS $$0x88, $4, $5, $0; VSHUFPS $$0xdd, $4, $5, $4"
	k.emit(avx2, neon, first, table, indices, k.fresh(repeated), second, k.fresh(repeated))
	k.emit("", "", second, first) // This tells interleave that second was written too.
	return first, second
}

// storeSigns writes the eight top bits as one byte, and uses x up.
func (k *kernel) storeSigns(x, p *value) {
	weights := k.data.offset([]uint16{1, 2, 4, 8, 16, 32, 64, 128})
	k.emit("VMOVMSKPS $0, AX; MOVB AX, ($1)",
		fmt.Sprintf("uzp2 $0.8h, $0.8h, $0^.8h; ldr $q0^, [x19, #%d]; cmlt $0.8h, $0.8h, #0;", weights)+
			"and $0.16b, $0.16b, $0^.16b; addv $h0, $0.8h; st1 {$0.b}[0], [$x1]", x, p)
}

// storeTriples writes the low three bytes of each number, and four spare bytes after them. It uses x up.
func (k *kernel) storeTriples(x, p *value) {
	k.emit("VPSHUFB $2, $0, $0; VMOVDQU $x0, ($1); VEXTRACTI128 $$1, $0, 12($1)",
		"tbl $0%.16b, {$0%.16b}, $2.16b; str $q0, [$x1]; stur $q0^, [$x1, #12]",
		x, p, k.constant([16]uint8{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14}))
}
