// Command neon estimates speed on ARM64 boards without one. It costs the real
// arm64 build's instructions with llvm-mca: each kernel's inner loop against its
// limit, and then whole frames, plain and cluttered, as traced under qemu. It fails if a
// kernel is more than 1.5 times its limit on a Cortex-A57. Run it from the module's root.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// board is a processor as llvm-mca models it, and what is assumed around it.
type board struct {
	name, cpu string
	gigahertz float64
	// mispredictCycles is the cost of a wrongly predicted branch.
	mispredictCycles float64
	// gigabytesPerSecond is what one core is assumed to draw from memory: an eighth of the module's peak.
	gigabytesPerSecond float64
}

// LLVM's cortex-a78 is its A57 again, so the Orin gets the A78's ancestor, the Neoverse N1.
var boards = [...]board{
	{"Nano", "cortex-a57", 1.43, 15, 3.2},
	{"Orin Nano", "neoverse-n1", 1.5, 11, 8.5},
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("neon: ", err)
	}
}

func run() (err error) {
	dir, err := os.MkdirTemp("", "turnsight-neon")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	// The kernels' tests link every kernel, and the workload only those that a plain scene needs.
	every, err := compile(filepath.Join(dir, "kernels"), "./internal/simd", "test", "-c")
	if err != nil {
		return err
	}
	if err := reportKernels(every); err != nil {
		return err
	}
	binary := filepath.Join(dir, "workload")
	code, err := compile(binary, "./bench/neon/workload", "build")
	if err != nil {
		return err
	}
	if err := reportFrame(code, binary, dir); err != nil {
		return err
	}
	return reportClutter(dir)
}

// compile writes a package's arm64 binary with a go command, and returns its instructions.
func compile(binary, pkg string, command ...string) (program, error) {
	build := exec.Command("go", append(command, "-o", binary, pkg)...)
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if _, err := output(build); err != nil {
		return nil, err
	}
	return disassemble(binary)
}
