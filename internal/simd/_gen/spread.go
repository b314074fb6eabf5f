package main

import "fmt"

func init() {
	groups["spread_kernels"] = func(add adder) {
		add("spreadDownVector", spreadDown)
		add("spreadAcrossVector", spreadAcross)
	}
}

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
		row := func(i int) *value { return k.xorBits(k.load(rows[i], 0), flip) }
		k.store(k.andBits(k.or(k.or(row(0), row(1)), row(2)), k.or(k.load(joins, 8), tail)), out, 0)
		k.advance(32, append(rows, out, joins)...)
	})
}

func spreadAcross(k *kernel) {
	out, joins, before := k.arg("out", "*uint64")(), k.arg("joins", "*uint64")(), k.arg("before", "*uint64")()
	settings := k.arg("spread", "*Spread")()
	flip, tail := k.splatWord(settings, 0), k.splatWord(settings, 8)
	k.repeat(k.arg("blocks", "int")(), func() {
		word, onward := k.load(before, 8), k.load(joins, 8)
		carried := k.or(k.shiftWords(k.andBits(k.load(before, 0), k.load(joins, 0)), -63), k.shiftWords(k.andBits(k.load(before, 16), onward), 63))
		wide := k.or(k.or(word, carried), k.or(k.shiftWords(word, 1), k.shiftWords(word, -1)))
		k.store(k.andBits(k.xorBits(wide, flip), k.or(onward, tail)), out, 0)
		k.advance(32, out, joins, before)
	})
}
