package main

import "fmt"

func init() {
	groups["spread_kernels"] = func(add adder) {
		add("spreadDownVector", spreadDown)
		add("spreadAcrossVector", spreadAcross)
	}
}

// spreadBytes is what a pass takes: two vectors, to share the cost of moving five pointers.
const spreadBytes = 64

// splatWord loads a 64-bit word into every lane.
func (k *kernel) splatWord(p *value, offset int) *value {
	return k.define(repeated, fmt.Sprintf("VPBROADCASTQ %d($1), $0", offset), fmt.Sprintf("ldr $d0, [$x1, #%d]; dup $0.2d, $0.d[0]", offset), p)
}

func (k *kernel) andBits(x, y *value) *value { return k.binary("VPAND", "and", "16b", x, y) }
func (k *kernel) xorBits(x, y *value) *value { return k.binary("VPXOR", "eor", "16b", x, y) }

// shiftWords moves the bits of each 64-bit word up or, if by is negative, down.
func (k *kernel) shiftWords(x *value, by int) *value {
	if by < 0 {
		return k.define(vector, fmt.Sprintf("VPSRLQ $$%d, $1, $0", -by), fmt.Sprintf("ushr $0%%.2d, $1%%.2d, #%d", -by), x)
	}
	return k.define(vector, fmt.Sprintf("VPSLLQ $$%d, $1, $0", by), fmt.Sprintf("shl $0%%.2d, $1%%.2d, #%d", by), x)
}

func spreadDown(k *kernel) {
	out, joins := k.arg("out", "*uint64")(), k.arg("joins", "*uint64")()
	rows := []*value{k.arg("above", "*uint64")(), k.arg("here", "*uint64")(), k.arg("below", "*uint64")()}
	settings := k.arg("spread", "*Spread")()
	flip, tail := k.splatWord(settings, 0), k.splatWord(settings, 8)
	k.repeat(k.arg("blocks", "int")(), func() {
		for at := 0; at < spreadBytes; at += 32 {
			row := func(i int) *value { return k.xorBits(k.load(rows[i], at), flip) }
			k.store(k.andBits(k.or(k.or(row(0), row(1)), row(2)), k.or(k.load(joins, at+8), tail)), out, at)
		}
		k.advance(spreadBytes, append(rows, out, joins)...)
	})
}

func spreadAcross(k *kernel) {
	out, joins, before := k.arg("out", "*uint64")(), k.arg("joins", "*uint64")(), k.arg("before", "*uint64")()
	settings := k.arg("spread", "*Spread")()
	flip, tail := k.splatWord(settings, 0), k.splatWord(settings, 8)
	k.repeat(k.arg("blocks", "int")(), func() {
		for at := 0; at < spreadBytes; at += 32 {
			word, onward := k.load(before, at+8), k.load(joins, at+8)
			left, right := k.andBits(k.load(before, at), k.load(joins, at)), k.andBits(k.load(before, at+16), onward)
			wide := k.or(k.or(k.shiftWords(left, -63), k.shiftWords(right, 63)), k.or(word, k.or(k.shiftWords(word, 1), k.shiftWords(word, -1))))
			k.store(k.andBits(k.xorBits(wide, flip), k.or(onward, tail)), out, at)
		}
		k.advance(spreadBytes, out, joins, before)
	})
}
