package infer

import (
	"fmt"
	"unicode/utf8"
)

// at puts a step of a JSON path in front of an error's path.
func at(err error, step string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s%w", fmt.Sprintf(step, args...), err)
}

func fault(format string, args ...any) error { return fmt.Errorf(": "+format, args...) }

func between(x float32, low, high float64) error {
	if !(float64(x) >= low && float64(x) <= high) {
		return fault("is %g, and must be from %g to %g", x, low, high)
	}
	return nil
}

// text refuses a name that neither file form could hold.
func text(name string) error {
	if !utf8.ValidString(name) {
		return fault("%q is not UTF-8; rename the file or folder", name)
	}
	return nil
}

func positive(x float32) error { return between(x, 1e-10, largest) }

func vector(values []float32, length int, low float64) error {
	if len(values) != length {
		return fault("has %d values, and needs %d", len(values), length)
	}
	for i, x := range values {
		if !(float64(x) >= low && x <= largest) {
			return at(between(x, low, largest), "[%d]", i)
		}
	}
	return nil
}

// each checks every item of a list, which must not be empty.
func each[T any](list []T, check func(*T) error) error {
	if len(list) == 0 {
		return fault("is missing or empty")
	}
	for i := range list {
		if err := check(&list[i]); err != nil {
			return at(err, "[%d]", i)
		}
	}
	return nil
}

// first returns the first of errs that is not nil.
func first(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
