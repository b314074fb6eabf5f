package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// target is a processor's registers.
type target struct {
	arch string
	// integers leaves out the scratch register, AX or R15. NEON keeps the constants' address in R19.
	integers []string
	vectors  int
	// neon says that a vector takes two registers.
	neon bool
}

var (
	amd64 = target{"amd64", strings.Fields("BX CX DX SI DI R8 R9 R10 R11 R12 R13 R14 R15"), 16, false}
	arm64 = target{"arm64", strings.Fields("R0 R1 R2 R3 R4 R5 R6 R7 R8 R9 R10 R11 R12 R13 R14"), 32, true}
)

// operand matches $$ or $N. A letter before N picks the register's name (x for
// a 128-bit AVX2 register; x, q, d, s or h on NEON), and a % or ^ after it picks
// this line's half or the high half.
var operand = regexp.MustCompile(`\$\$|\$([xqdsh]?)(\d)([%^]?)`)

// lines returns a step's instructions with their registers filled in.
func (t target) lines(s step) []string {
	text := s.avx2
	if t.neon {
		text = s.neon
	}
	var out []string
	for line := range strings.SplitSeq(text, ";") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		for half := range 1 + min(strings.Count(line, "%"), 1) {
			out = append(out, operand.ReplaceAllStringFunc(line, func(match string) string {
				return t.register(s, operand.FindStringSubmatch(match), half)
			}))
		}
	}
	return out
}

func (t target) register(s step, match []string, half int) string {
	if match[0] == "$$" {
		return "$"
	}
	prefix, v := match[1], s.operands[match[2][0]-'0']
	half = map[string]int{"%": half, "^": 1}[match[3]]
	n := v.regs[min(half, len(v.regs)-1)]
	switch {
	case v.kind == integer && prefix == "":
		return t.integers[n]
	case !t.neon && prefix == "x":
		prefix = "X"
	case !t.neon:
		prefix = "Y"
	case prefix == "":
		prefix = "v"
	}
	return prefix + strconv.Itoa(n)
}

// assemble returns the Go assembly file for the kernels.
func (t target) assemble(kernels []*kernel) []byte {
	data := kernels[0].data
	var b bytes.Buffer
	fmt.Fprintf(&b, "%s//go:build !noasm\n\n#include \"textflag.h\"\n", header)
	for _, k := range kernels {
		if !k.allocate() {
			panic(fmt.Sprintf("%s is out of %s registers", k.name, t.arch))
		}
		var lines []string
		if t.neon && slices.ContainsFunc(k.steps, func(s step) bool { return strings.Contains(s.neon, "x19") }) {
			lines = append(lines, "MOVD $constants<>(SB), R19")
		}
		for _, s := range k.steps {
			lines = append(lines, t.lines(s)...)
		}
		if t.neon {
			encodeNEON(lines)
		} else {
			lines = append(lines, "VZEROUPPER")
		}
		fmt.Fprintf(&b, "\n// %s\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", k.signature(), k.name, 8*len(k.params))
		for _, line := range append(lines, "RET") {
			if !strings.HasSuffix(line, ":") {
				b.WriteByte('\t')
			}
			fmt.Fprintln(&b, line)
		}
	}
	b.WriteByte('\n')
	for at := 0; at < len(*data); at += 8 {
		fmt.Fprintf(&b, "DATA constants<>+%d(SB)/8, $%#016x\n", at, binary.LittleEndian.Uint64((*data)[at:]))
	}
	if len(*data) > 0 {
		fmt.Fprintf(&b, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", len(*data))
	}
	return b.Bytes()
}

var encoding = regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..)\]`)

// encodeNEON replaces each line in Arm's own syntax, which is lower case, with
// its machine word: Go's assembler lacks most vector instructions.
func encodeNEON(lines []string) {
	native := func(line string) bool { return unicode.IsLower(rune(line[0])) && !strings.HasSuffix(line, ":") }
	source := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !native(line) })
	cmd := exec.Command(*assembler, "-triple=aarch64", "-show-encoding")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(source, "\n")), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		panic(err)
	}
	words := encoding.FindAllStringSubmatch(string(out), -1)
	for i, line := range lines {
		if native(line) {
			w := words[0]
			lines[i], words = fmt.Sprintf("WORD $0x%s%s%s%s // %s", w[4], w[3], w[2], w[1], line), words[1:]
		}
	}
}

// constants is the read-only table that a group's kernels share, 32 bytes an entry.
type constants []byte

// offset returns where the 32 bytes made by repeating pattern are kept.
func (c *constants) offset(pattern any) int {
	entry, err := binary.Append(nil, binary.LittleEndian, pattern)
	if err != nil {
		panic(err)
	}
	entry = bytes.Repeat(entry, 32/len(entry))
	for at := 0; at < len(*c); at += 32 {
		if bytes.Equal((*c)[at:at+32], entry) {
			return at
		}
	}
	*c = append(*c, entry...)
	return len(*c) - 32
}
