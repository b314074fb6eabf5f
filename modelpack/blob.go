package modelpack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"turnsight/infer"
)

const (
	// A part may unpack to expansion times its size, plus its share of slack. Real ones stay under twice.
	expansion, slack = 8, 4 << 20
	// maxItems bounds any one list in a part.
	maxItems = 1 << 20
	// classesPerPart is how many classes are packed together. Parts are unpacked on every core.
	classesPerPart = 256
)

// extras returns the address of each optional field of db by the tag of its
// part. Such a field is a pointer, and a blob leaves out one that is nil.
func (db *Database) extras() map[string]any {
	return map[string]any{teachingTag: &db.Teaching}
}

// Encode returns the blob form. The same database always gives the same bytes.
func Encode(db *Database) ([]byte, error) {
	if err := db.Validate(); err != nil {
		return nil, err
	}
	head, tabled := db.Parameters, db.Classes
	if head.Classes = nil; db.IsThesis() {
		head, tabled = db.Parameters, nil
	}
	var tags []string
	var writers []func() ([]byte, error)
	add := func(tag string, write func() ([]byte, error)) {
		tags, writers = append(tags, tag), append(writers, write)
	}
	add(headTag, func() ([]byte, error) { return marshal(&head) })
	for classes := range slices.Chunk(tabled, classesPerPart) {
		add(classesTag, func() ([]byte, error) { return writeClasses(classes), nil })
	}
	extras := db.extras()
	for _, tag := range append(slices.DeleteFunc(slices.Sorted(maps.Keys(extras)), isTeaching), teachingTag) {
		if !reflect.ValueOf(extras[tag]).Elem().IsNil() {
			add(tag, func() ([]byte, error) { return marshal(extras[tag]) })
		}
	}

	parts := make([]part, len(tags))
	if err := eachPart(len(parts), func(i int) error {
		plain, err := writers[i]()
		if err == nil {
			parts[i].tag = tags[i]
			parts[i].packed, err = compress(plain, len(parts))
		}
		return err
	}); err != nil {
		return nil, err
	}
	return join(parts)
}

func isTeaching(tag string) bool { return tag == teachingTag }

// eachPart runs on every core, and returns the error of the earliest part to have one.
func eachPart(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, n)
	for i := range n {
		group.Go(func() error { errs[i] = do(i); return nil })
	}
	return cmp.Or(group.Wait(), cmp.Or(errs...))
}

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

// unpack returns what a blob holds, not yet validated, and the model's hash.
func unpack(blob []byte, withTeaching bool) (db *Database, hash string, err error) {
	c, err := split(blob)
	if err != nil {
		return nil, "", err
	}
	var verifying errgroup.Group
	verifying.Go(func() (err error) {
		hash, err = c.verify()
		return err
	})
	db, err = c.unpack(withTeaching)
	if damage := verifying.Wait(); damage != nil {
		return nil, "", damage
	} else if err != nil {
		return nil, "", fmt.Errorf("the model is malformed (%w); build it again", err)
	}
	return db, hash, nil
}

func (c *contents) unpack(withTeaching bool) (*Database, error) {
	db := &Database{Format: c.format}
	unread := db.extras()
	unread[headTag] = &db.Parameters
	records, tabled := make([]any, len(c.parts)), make([][]infer.Class, len(c.parts))
	for i, p := range c.parts {
		if records[i] = unread[p.tag]; records[i] == nil && p.tag != classesTag {
			return nil, fmt.Errorf("the part %q is unknown or repeated", p.tag)
		}
		delete(unread, p.tag)
	}
	if err := eachPart(len(c.parts), func(i int) error {
		if isTeaching(c.parts[i].tag) && !withTeaching {
			return nil
		}
		plain, err := decompress(c.parts[i].packed, len(c.parts))
		if err != nil {
			return err
		}
		if records[i] != nil {
			return unmarshal(plain, records[i])
		}
		tabled[i], err = readClasses(plain)
		return err
	}); err != nil {
		return nil, err
	}
	db.Classes = append(db.Classes, slices.Concat(tabled...)...)
	return db, nil
}

// Decode returns the model in a blob, ready to run. It leaves the teaching part packed.
func Decode(blob []byte) (*infer.Model, error) {
	db, hash, err := unpack(blob, false)
	if err != nil {
		return nil, err
	}
	model, err := infer.NewModel(db.Parameters)
	if err != nil {
		return nil, err
	}
	model.Hash = hash
	return model, nil
}

// DecodeDatabase returns all that is in a blob.
func DecodeDatabase(blob []byte) (*Database, error) {
	db, _, err := unpack(blob, true)
	if err != nil {
		return nil, err
	}
	return db.checked()
}
