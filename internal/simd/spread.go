package simd

// wordBlock is the number of words that the bit kernels take at once.
const wordBlock = 8

// Spread moves the outlines in bitmaps of one width by a pixel, in all eight
// directions. The picture's own edges do not count as outline. A row is whole
// words, lowest bit leftmost, and bits past the width are zero.
type Spread struct {
	// The bits that differ from flip spread. The assembly relies on these two coming first.
	flip, tail uint64
	stride     int
	// joins is all ones for each word that continues a row, and zero for each that starts one.
	joins, spare []uint64
}

// Resize prepares for bitmaps of a width, and up to a height, in pixels.
func (s *Spread) Resize(width, height int) {
	stride := (width + 63) / 64
	if s.tail = ^uint64(0) >> (64*stride - width); stride == s.stride && len(s.joins) > stride*height {
		return
	}
	s.stride, s.joins, s.spare = stride, Sized(s.joins, stride*height+1), Sized(s.spare, stride*height+2)
	for i := range s.joins {
		s.joins[i] = ^uint64(0)
	}
	for i := 0; i < len(s.joins); i += stride {
		s.joins[i] = 0
	}
}

// Grow spreads the set bits of some whole rows.
func (s *Spread) Grow(words []uint64) { s.spread(words, 0) }

// Shrink spreads the clear bits.
func (s *Spread) Shrink(words []uint64) { s.spread(words, ^uint64(0)) }

func (s *Spread) spread(words []uint64, flip uint64) {
	n, stride := len(words), s.stride
	if s.flip = flip; n == 0 {
		return
	}
	tall, last := s.spare[1:n+1], n-stride
	s.down(tall[:stride], words, words, words[min(stride, last):])
	if last > 0 {
		s.down(tall[stride:last], words, words[stride:], words[2*stride:])
		s.down(tall[last:], words[last-stride:], words[last:], words[last:])
	}
	s.across(words, s.spare[:n+2])
}

// down merges rows with their neighbours.
func (s *Spread) down(out, above, here, below []uint64) {
	n, done := len(out), 0
	above, here, below, joins := above[:n], here[:n], below[:n], s.joins[:n+1]
	if vector && n >= wordBlock {
		spreadDownVector(&out[0], &joins[0], &above[0], &here[0], &below[0], s, n/wordBlock)
		done = n &^ (wordBlock - 1)
	}
	for i := done; i < n; i++ {
		out[i] = ((above[i] ^ s.flip) | (here[i] ^ s.flip) | (below[i] ^ s.flip)) & (joins[i+1] | s.tail)
	}
}

// across merges bits with their neighbours. It reads from one word before out's first to one after its last.
func (s *Spread) across(out, before []uint64) {
	n, done := len(out), 0
	joins := s.joins[:n+1]
	if vector && n >= wordBlock {
		spreadAcrossVector(&out[0], &joins[0], &before[0], s, n/wordBlock)
		done = n &^ (wordBlock - 1)
	}
	for i := done; i < n; i++ {
		word := before[i+1]
		out[i] = ((word | word<<1 | word>>1 | (before[i]&joins[i])>>63 | (before[i+2]&joins[i+1])<<63) ^ s.flip) & (joins[i+1] | s.tail)
	}
}
