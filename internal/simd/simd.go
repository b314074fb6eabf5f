// Package simd holds the vector kernels. Each has a plain Go twin, which is its
// definition and its reference in tests, and AVX2 and NEON forms, chosen at run
// time. The noasm build tag leaves only the twins.
//
// The assembly is written by _gen, which needs LLVM's assembler.
package simd

import "unsafe"

//go:generate go run -C _gen .

// vector says whether the assembly is used. Only tests change it.
var vector = detected != plain

const plain = "go"

// Kernel names the kernels in use: avx2, neon or go.
func Kernel() string {
	if vector {
		return detected
	}
	return plain
}

// Lanes is the number of floats that a kernel takes at once.
const Lanes = 8

// RoundUp returns the least multiple of block that is at least n.
func RoundUp(n, block int) int { return (n + block - 1) / block * block }

// Sized returns buffer with length n, reusing its memory if it can. The contents are undefined.
func Sized[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		// Room to spare, so that an object that creeps up in size allocates seldom.
		return make([]T, n, n+n/4)
	}
	return buffer[:n]
}

// Bytes views a row of bits as the kernels write it. Every supported processor is little-endian.
func Bytes(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}
