package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	kernelPrefix = "turnsight/internal/simd."
	allowedRatio = 1.5
)

// A Cortex-A57's rates, as in LLVM's model of it.
const (
	floatCycles, lightCycles = 1, 0.5 // for an operation on 16 bytes
	loadBytes, storeBytes    = 16, 8  // a cycle
	accumulateCycles         = 4      // from one multiply-add to the next on the same sum
	dividerCycles            = 34     // for four square roots or divisions
)

// work is what one pass of an inner loop has to do. It is counted from the
// kernel's formula, not from its code, and has no moves, constants or addressing.
type work struct {
	// floats counts operations on four floats, a multiply-add as one. light counts
	// those on 16 bytes of integers, with widening, conversion and shuffling.
	floats, light  float64
	loaded, stored float64 // bytes
	// chained says that each pass adds to the sums of the pass before, in a fixed order.
	chained bool
	// divisions counts the formula's square roots and divisions of four floats.
	// floats has the Newton steps that replace them.
	divisions float64
}

func tile(rows, columns float64) work {
	return work{floats: rows * columns / 4, loaded: 4 * (rows + columns), chained: true}
}

var kernels = map[string]work{
	// For 16 pixels: luma and chromas 7, band 1, look-ups 4, distances 6, tests 10, packing bits 4.
	"keyVector": {light: 2 * 32, loaded: 96 + 32, stored: 32 + 8},
	// For 16 pixels: threshold 6, changes 7, test 1, packing bits 2.
	"edgesVector": {light: 2 * 16, loaded: 9 * 32, stored: 4},
	// For 16 bytes: widening 6, conversion 4, multiply-adds 4.
	"blendVector": {floats: 4 * 4, light: 4 * 10, loaded: 64 + 4, chained: true},
	// For 16 pixels: centring 8, sums 9, narrowing 6, interleaving 3 and 3 more in the store, and six products at half the rate.
	"yuvVector": {light: 2 * (29 + 6*2), loaded: 32 + 32, stored: 96},
	// For 4 cells: planes and coordinates 60, binning 44, seven inverse roots of 7 and a reciprocal of 5.
	"cellsVector": {floats: 2 * (60 + 44 + 7*7 + 5), loaded: 16 * 32, stored: 23 * 32, divisions: 2 * 12},
	// For each histogram: two axes' shares and their product 3, splitting the weight 1, multiply-adds 2.
	"tallyVector": {floats: 3 * 6, loaded: 3 * (20 + 32), stored: 3 * 32},
	// For 16 cells: sums and differences 8, reversing 4.
	"foldVector":      {floats: 6 * 8, light: 6 * 4, loaded: 384, stored: 384},
	"correlateVector": {floats: 8, light: 3 + 2, loaded: 32 + 8, chained: true},
	// For 2 words: flipping 3, merging 2, trimming 2.
	"spreadDownVector": {light: 4 * 7, loaded: 4 * 64, stored: 64},
	// For 2 words: carries 4, shifts 2, merging 4, flipping 1, trimming 2.
	"spreadAcrossVector": {light: 4 * 13, loaded: 5 * 64, stored: 64},
	// For 4 pixels: places 19, light 4, tones 18; and whole numbers 10, mixing 26 with its 7 products counted twice, packing 22.
	// Each of the 40 look-ups takes the loader for a cycle and a half, and 34 shuffles put them in their lanes.
	"warpVector":    {floats: 2 * 41, light: 2*(58+7) + 34, loaded: 60*loadBytes + 24, stored: 24 + 1},
	"largestVector": {floats: 14, loaded: 256, stored: 32},
	"tile4x24":      tile(4, 24),
	"tile8x8":       tile(8, 8),
	"tile1x64":      tile(1, 64),
	"tile1x16":      tile(1, 16),
	"tile1x8":       tile(1, 8),
}

// limit returns the fewest cycles that any schedule of the work could take, and what sets them.
func (w work) limit() (cycles float64, cause string) {
	bound := func(by float64, name string) {
		if by > cycles {
			cycles, cause = by, name
		}
	}
	bound(w.floats*floatCycles+w.light*lightCycles, "arithmetic")
	bound(w.loaded/loadBytes, "loads")
	bound(w.stored/storeBytes, "stores")
	if w.chained {
		bound(accumulateCycles, fmt.Sprintf("order of summation (%s alone: %.2f)", cause, cycles))
	}
	if w.divisions > 0 {
		cause += fmt.Sprintf(" (with fsqrt and fdiv: %.0f)", w.divisions*dividerCycles)
	}
	return cycles, cause
}

// innerLoops returns each kernel's innermost loop, which is the first to close.
func (code program) innerLoops() map[string][]uint64 {
	loops := map[string][]uint64{}
	for _, end := range slices.Sorted(maps.Keys(code)) {
		in := code[end]
		name, ours := strings.CutPrefix(in.function, kernelPrefix)
		isKernel := ours && (strings.HasSuffix(name, "Vector") || strings.HasPrefix(name, "tile"))
		if isKernel && loops[name] == nil && strings.HasPrefix(in.text, "b.") && in.target < end {
			for at := in.target; at <= end; at += instructionBytes {
				loops[name] = append(loops[name], at)
			}
		}
	}
	return loops
}

func reportKernels(code program) (err error) {
	const passes = 200 // enough to hide the filling of the pipeline
	loops := code.innerLoops()
	names := slices.Sorted(maps.Keys(loops))
	if counted := slices.Sorted(maps.Keys(kernels)); !slices.Equal(names, counted) {
		return fmt.Errorf("the build has the kernels %v, and bench/neon/kernels.go counts the work of %v; make them agree", names, counted)
	}
	var lists [][]uint64
	for _, name := range names {
		lists = append(lists, loops[name])
	}
	var cycles [len(boards)][]float64
	for i, b := range boards {
		if cycles[i], err = code.simulate(b.cpu, passes, lists); err != nil {
			return err
		}
	}
	fmt.Printf("Estimated cycles for a pass of each inner loop\n%-16s %6s %6s %6s %6s  %s\n", "kernel", "N1", "A57", "limit", "ratio", "limit set by")
	for i, name := range names {
		limit, cause := kernels[name].limit()
		ratio := cycles[0][i] / limit
		fmt.Printf("%-16s %6.1f %6.1f %6.1f %6.2f  %s\n", name, cycles[1][i], cycles[0][i], limit, ratio, cause)
		if ratio > allowedRatio {
			err = errors.Join(err, fmt.Errorf("%s takes %.2f times its limit, and %g is allowed; tune it in internal/simd/_gen", name, ratio, allowedRatio))
		}
	}
	return err
}
