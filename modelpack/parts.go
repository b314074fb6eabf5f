package modelpack

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
)

const (
	// MaxBlobBytes bounds a blob: about 70,000 views, or ten times that when stripped.
	MaxBlobBytes = 256 << 20
	// maxParts is room for a million classes.
	maxParts = 4096

	magic    = "TURNSGHT"
	tagBytes = 4
)

// The tags of a blob's parts, in their order.
const (
	headTag     = "HEAD"
	classesTag  = "CLAS"
	teachingTag = "TEAC"
	checksumTag = "SUMS"
)

// part is a zstd frame in a blob, and the tag that says what it holds.
type part struct {
	tag    string
	packed []byte
}

var (
	order      = binary.LittleEndian
	errDamaged = errors.New("the model is damaged, as its checksum does not match; copy or build it again")
)

// join returns the blob of the parts, of which any teaching must be the last.
func join(parts []part) ([]byte, error) {
	blob := order.AppendUint32([]byte(magic), Format)
	for _, p := range parts {
		blob = append(order.AppendUint32(append(blob, p.tag...), uint32(len(p.packed))), p.packed...)
	}
	blob = order.AppendUint32(append(blob, checksumTag...), sha256.Size)
	if len(blob)+sha256.Size > MaxBlobBytes || len(parts) > maxParts {
		return nil, fmt.Errorf("the model would be over the limit of %d MB; keep fewer views with --views, or use --strip", MaxBlobBytes>>20)
	}
	sum := sha256.Sum256(blob)
	return append(blob, sum[:]...), nil
}

// contents is what a blob holds.
type contents struct {
	format int
	parts  []part
	// verify checks the checksum and returns the model's hash. It is left for later so that it can run beside unpacking.
	verify func() (hash string, err error)
}

// split checks a blob's frame and returns its parts.
func split(blob []byte) (contents, error) {
	const start = len(magic) + 4
	switch {
	case !bytes.HasPrefix([]byte(magic), blob[:min(len(blob), len(magic))]):
		return contents{}, errors.New("not a Turnsight model; make one with `pack build VIEWS -o MODEL`")
	case len(blob) < start:
		return contents{}, truncated(blob)
	case order.Uint32(blob[len(magic):]) > Format:
		return contents{}, checkFormat(int(order.Uint32(blob[len(magic):])))
	case len(blob) > MaxBlobBytes:
		return contents{}, fmt.Errorf("the model is over the limit of %d MB", MaxBlobBytes>>20)
	}
	switch order.Uint32(blob[len(magic):]) {
	case 0:
		return contents{}, errDamaged
	case 1:
		return splitFormat1(blob, start)
	}
	return splitTagged(blob, start)
}

func truncated(blob []byte) error {
	return fmt.Errorf("the model is truncated at %d bytes; copy or build it again", len(blob))
}

func splitTagged(blob []byte, at int) (contents, error) {
	c, running := contents{format: Format}, at
	for tag := ""; tag != checksumTag; {
		rest := blob[at:]
		if len(rest) < tagBytes+4 || int64(len(rest)-tagBytes-4) < int64(order.Uint32(rest[tagBytes:])) {
			return c, truncated(blob)
		}
		after := tag
		tag = string(rest[:tagBytes])
		if len(c.parts) > maxParts || after == teachingTag && tag != checksumTag {
			return c, errDamaged
		}
		packed := rest[tagBytes+4:][:order.Uint32(rest[tagBytes:])]
		c.parts, at = append(c.parts, part{tag, packed}), at+tagBytes+4+len(packed)
		if tag != teachingTag && tag != checksumTag {
			running = at
		}
	}
	sum := c.parts[len(c.parts)-1].packed
	c.parts = c.parts[:len(c.parts)-1]
	c.verify = func() (string, error) {
		// The hash is the checksum part of the way through, so a large model is read once.
		digest := sha256.New()
		digest.Write(blob[:running])
		hash := shortHash(digest.Sum(nil))
		digest.Write(blob[running : at-len(sum)])
		if at != len(blob) || !bytes.Equal(digest.Sum(nil), sum) {
			return "", errDamaged
		}
		return hash, nil
	}
	return c, nil
}

// splitFormat1 reads the first format: the lengths of the head and the teaching, those two, and the checksum.
func splitFormat1(blob []byte, at int) (contents, error) {
	var lengths [2]uint32
	n, err := binary.Decode(blob[at:], order, &lengths)
	end := int64(at+n) + int64(lengths[0]) + int64(lengths[1])
	if err != nil || int64(len(blob)) < end+sha256.Size {
		return contents{}, truncated(blob)
	}
	head, teaching := blob[at+n:][:lengths[0]], blob[end-int64(lengths[1]):end]
	c := contents{1, []part{{headTag, head}}, func() (string, error) {
		if sum := sha256.Sum256(blob[:end]); !bytes.Equal(sum[:], blob[end:]) {
			return "", errDamaged
		}
		sum := sha256.Sum256(head)
		return shortHash(sum[:]), nil
	}}
	if len(teaching) > 0 {
		c.parts = append(c.parts, part{teachingTag, teaching})
	}
	return c, nil
}

func shortHash(sum []byte) string { return hex.EncodeToString(sum[:8]) }
