package modelpack

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"turnsight/infer"
	"turnsight/internal/spread"
)

// classesPerPart is how many classes are packed together. Parts are unpacked on every core.
const classesPerPart = 256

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
	if db.Teaching != nil {
		add(teachingTag, func() ([]byte, error) { return marshal(db.Teaching) })
	}

	parts := make([]part, len(tags))
	if err := spread.Jobs(context.Background(), len(parts), func(i int) error {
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
	unread := map[string]any{headTag: &db.Parameters, teachingTag: &db.Teaching}
	records, tabled := make([]any, len(c.parts)), make([][]infer.Class, len(c.parts))
	for i, p := range c.parts {
		if records[i] = unread[p.tag]; records[i] == nil && p.tag != classesTag {
			return nil, fmt.Errorf("the part %q is unknown or repeated", p.tag)
		}
		delete(unread, p.tag)
	}
	if err := spread.Jobs(context.Background(), len(c.parts), func(i int) error {
		if c.parts[i].tag == teachingTag && !withTeaching {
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
