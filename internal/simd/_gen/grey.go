package main

import "fmt"

func init() {
	groups["grey_kernels"] = func(add adder) { add("blendGreyVector", blendGrey) }
}

// greyWeights are simd.GreyUnit's shares of blue, green and red.
var greyWeights = [3]uint16{114, 587, 299}

// loadGrey reads eight three-byte pixels as floats. NEON needs each of greyWeights in a register.
func (k *kernel) loadGrey(p *value, offset int, weights []*value) *value {
	if k.target.neon {
		channels := []*value{k.fresh(vector), k.fresh(vector), k.fresh(vector)}
		for _, c := range channels {
			c.group = channels
		}
		k.emit("", fmt.Sprintf("ADD $$%d, $3, R15; ld3 {$0.8b, $1.8b, $2.8b}, [x15]", offset), channels[0], channels[1], channels[2], p)
		sum := k.fresh(vector)
		for c, verb := range []string{"umull", "umlal", "umlal"} {
			k.emit("", fmt.Sprintf("uxtl $1.8h, $1.8b; %s $0.4s, $1.4h, $2.4h; %[1]s2 $0^.4s, $1.8h, $2.8h", verb), sum, channels[c], weights[c])
		}
		return k.unary("", "ucvtf", sum)
	}
	// The upper lane is loaded from byte 8, so that nothing past the pixels is read, and its first pixel is 4 bytes in.
	const none = 0x80
	var blueGreen, red [32]uint8
	for pixel := range 8 {
		at := uint8(3*pixel - 8*(pixel/4))
		copy(blueGreen[4*pixel:], []uint8{at, none, at + 1, none})
		copy(red[4*pixel:], []uint8{at + 2, none, none, none})
	}
	return k.define(vector, fmt.Sprintf("VMOVDQU %d($1), $x2; VINSERTI128 $$1, %d($1), $2, $2;", offset, offset+8)+
		fmt.Sprintf("VPSHUFB constants<>+%d(SB), $2, $3; VPSHUFB constants<>+%d(SB), $2, $2;", k.data.offset(blueGreen), k.data.offset(red))+
		fmt.Sprintf("VPMADDWD constants<>+%d(SB), $3, $3; VPMADDWD constants<>+%d(SB), $2, $2;", k.data.offset(greyWeights[:2]), k.data.offset(greyWeights[2]))+
		"VPADDD $2, $3, $0; VCVTDQ2PS $0, $0", "", p, k.fresh(repeated), k.fresh(repeated))
}

func blendGrey(k *kernel) {
	dst, src := k.arg("dst", "*float32")(), k.arg("src", "*byte")()
	stride, weights, taps := k.arg("stride", "int")(), k.arg("weights", "*float32")(), k.arg("taps", "int")()
	var shares []*value
	for _, weight := range greyWeights {
		shares = append(shares, k.define(repeated, "", fmt.Sprintf("ldr $q0, [x19, #%d]", k.data.offset(weight))))
	}
	k.repeat(k.arg("blocks", "int")(), func() {
		sums := []*value{k.zero(), k.zero(), k.zero(), k.zero()}
		row, tap := k.clone(src), k.zeroInt()
		k.repeat(k.clone(taps), func() {
			weight := k.factor(weights, tap)
			for i, sum := range sums {
				k.addScaled(sum, k.loadGrey(row, 24*i, shares), weight)
			}
			k.addTo(row, stride)
			k.advance(4, tap)
		})
		for i, sum := range sums {
			k.store(sum, dst, 32*i)
		}
		k.advance(96, src)
		k.advance(128, dst)
	})
}
