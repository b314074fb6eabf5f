// Package disk reads text files however an editor saved them, and replaces files in one step.
package disk

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text drops a byte order mark, and decodes the UTF-16 that it may announce. Other data is not copied.
func Text(data []byte) []byte {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Bad characters are replaced.
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}

// ReadText returns the Text of a file.
func ReadText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return Text(data), err
}

// Replace writes a file so that a reader or a power cut meets the old one or the new, never a part.
func Replace(path string, data []byte, mode fs.FileMode) error {
	return renameio.WriteFile(path, data, mode, renameio.WithTempDir(filepath.Dir(path)))
}
