package segment

import "turnsight/internal/simd"

// bitmap holds a bit for each pixel, lowest bit leftmost. Bits past the width are zero.
type bitmap struct {
	words                 []uint64
	width, height, stride int
}

func (b *bitmap) resize(width, height int) {
	if width == b.width && height == b.height {
		return
	}
	b.width, b.height, b.stride = width, height, (width+63)/64
	b.words = simd.Sized(b.words, b.stride*height)
	clear(b.words)
}

func (b *bitmap) row(y int) []uint64 { return b.words[y*b.stride:][:b.stride] }

// lastWord has the bits of a row's last word that lie inside the picture.
func (b *bitmap) lastWord() uint64 { return ^uint64(0) >> (b.stride*64 - b.width) }

// rows returns the words of the rows from top up to bottom.
func (b *bitmap) rows(top, bottom int) []uint64 { return b.words[top*b.stride : bottom*b.stride] }

// occupied returns the band of rows that holds every set bit, with margin more on each side.
func (b *bitmap) occupied(margin int) (top, bottom int) {
	first, last := span(b.words)
	if first == last {
		return 0, 0
	}
	return max(first/b.stride-margin, 0), min((last-1)/b.stride+1+margin, b.height)
}

// span returns the range of words outside which all are zero.
func span(words []uint64) (first, last int) {
	last = len(words)
	for first < last && words[first] == 0 {
		first++
	}
	for last > first && words[last-1] == 0 {
		last--
	}
	return first, last
}

func (b *bitmap) has(x, y int) bool { return b.words[y*b.stride+x/64]>>(x%64)&1 != 0 }
func (b *bitmap) drop(x, y int)     { b.words[y*b.stride+x/64] &^= 1 << (x % 64) }

// part returns the bits of word i of a row that lie from x0 up to x1.
func part(i, x0, x1 int) uint64 {
	return ^uint64(0) << max(x0-i*64, 0) & (^uint64(0) >> max(i*64+64-x1, 0))
}

// flow returns the bits of open that are reached by running upward from a bit
// of source, or from carry, without leaving open. The carry out continues in
// the next word. Adding a bit to the bottom of a run of ones clears the run.
func flow(open, source, carry uint64) (reached, carryOut uint64) {
	reached = open &^ (open + (source<<1|carry)&open)
	return reached, (reached | source) >> 63
}

// flowDown is flow toward the lower bits. No carry runs that way, so it doubles its reach six times.
func flowDown(open, source, carry uint64) (reached, carryOut uint64) {
	reached = (source>>1 | carry<<63) & open
	reached, open = reached|reached>>1&open, open&(open>>1)
	reached, open = reached|reached>>2&open, open&(open>>2)
	reached, open = reached|reached>>4&open, open&(open>>4)
	reached, open = reached|reached>>8&open, open&(open>>8)
	reached, open = reached|reached>>16&open, open&(open>>16)
	reached |= reached >> 32 & open
	return reached, (reached | source) & 1
}
