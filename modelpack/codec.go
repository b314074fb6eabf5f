package modelpack

import (
	"errors"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"
)

// A part may unpack to expansion times its size, plus its share of slack. Real ones stay under twice.
const expansion, slack = 8, 4 << 20

// maxItems bounds any one list in a part.
const maxItems = 1 << 20

func marshal(record any) ([]byte, error) {
	// JSON cannot tell a nil list from an empty one, so the blob must not either.
	mode, err := cbor.EncOptions{NilContainers: cbor.NilContainerAsEmpty}.EncMode()
	if err != nil {
		return nil, err
	}
	return mode.Marshal(record)
}

func unmarshal(plain []byte, record any) error {
	mode, err := cbor.DecOptions{
		MaxArrayElements: maxItems, IndefLength: cbor.IndefLengthForbidden, TagsMd: cbor.TagsForbidden,
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
	}.DecMode()
	if err == nil {
		err = mode.Wellformed(plain)
	}
	if err == nil {
		err = screenCBOR(plain)
	}
	if err == nil {
		err = mode.Unmarshal(plain, record)
	}
	return err
}

// unpackLimit is the most that one of so many parts may unpack to.
func unpackLimit(packed []byte, parts int) int {
	// Format 1 gave each of its two parts the whole slack, and a small model has three.
	const fewParts = 3
	return min(expansion*len(packed)+slack*fewParts/max(parts, fewParts), 2*MaxBlobBytes)
}

func compress(plain []byte, parts int) ([]byte, error) {
	// The numbers seldom repeat, so a harder search for matches gains nothing and slows unpacking.
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	packed := encoder.EncodeAll(plain, nil)
	// Stripping leaves fewer parts, and so a higher limit.
	if len(plain) > unpackLimit(packed, parts) {
		return nil, errors.New("the model is too large or too repetitive to be packed; remove duplicate classes, or keep fewer views with --views")
	}
	return packed, encoder.Close()
}

func decompress(packed []byte, parts int) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(uint64(unpackLimit(packed, parts))))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(packed, nil)
}
