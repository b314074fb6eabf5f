package modelpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// A record, such as a class or a view, takes up to 200 bytes in memory even if
// it is one byte in a file. Records are counted before they are decoded, so that
// memory stays in proportion to the file.
const (
	// recordBytes is the least that a record may take on average. Real ones take over 100.
	recordBytes = 32
	// freeRecords lets a small file be refused for its real fault.
	freeRecords = 4096
)

var errHollow = errors.New("it has far more entries than content")

func hollow(records uint64, size int) bool { return records > uint64(size/recordBytes+freeRecords) }

// screenCBOR checks a part that is well formed, with no tags or indefinite lengths.
func screenCBOR(data []byte) error {
	const byteString, text, array = 2, 3, 4 // major types
	var records uint64
	var key []byte
	for rest := data; len(rest) > 0; {
		major, n := rest[0]>>5, uint64(rest[0]&31)
		if rest = rest[1:]; n >= 24 {
			width := 1 << (n - 24)
			n = 0
			for _, b := range rest[:width] {
				n = n<<8 | uint64(b)
			}
			rest = rest[width:]
		}
		if major == array {
			switch string(key) {
			case "", "mean", "alpha", "magnitudes", "values", "axes", "variance": // Lists of numbers; a row of directions has no key.
			default:
				records += n
			}
		}
		if key = nil; major == byteString || major == text {
			key, rest = rest[:n], rest[n:]
		}
	}
	if hollow(records, len(data)) {
		return errHollow
	}
	return nil
}

// screenJSON also refuses null, which would be read as zero: it is what many tools write for NaN.
func screenJSON(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for records := uint64(0); !hollow(records, len(text)); {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case token.Kind() == 'n':
			return fmt.Errorf("%s: is null; give it a value", pathOf(decoder.StackPointer()))
		case token.Kind() == '{' || token.Kind() == '[':
			records++
		}
	}
	return fmt.Errorf("$: not a model, as %w", errHollow)
}
