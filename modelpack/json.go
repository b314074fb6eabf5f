package modelpack

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"turnsight/internal/disk"
)

// MaxDatabaseBytes bounds a JSON database: over 200,000 views.
const MaxDatabaseBytes = 2 << 30

// numberBreak is a line break inside a list of numbers.
var numberBreak = regexp.MustCompile(`\n +([-0-9])`)

// EncodeJSON returns the database form, with each list of numbers on one line.
func EncodeJSON(db *Database) ([]byte, error) {
	if err := db.Validate(); err != nil {
		return nil, err
	}
	text, err := json.Marshal(db, jsontext.WithIndent("  "))
	if err != nil {
		return nil, err
	}
	return append(numberBreak.ReplaceAll(text, []byte(" $1")), '\n'), nil
}

// DecodeJSON reads and checks the database form. An error starts with the JSON path of the fault.
func DecodeJSON(data []byte) (*Database, error) {
	text := disk.Text(data)
	var db Database
	err := screenJSON(text)
	if err == nil {
		err = json.Unmarshal(text, &db, json.RejectUnknownMembers(true))
	}
	if err != nil {
		// A newer format explains its unknown fields better than their names do.
		var head struct {
			Format int `json:"format"`
		}
		if json.Unmarshal(text, &head) == nil && head.Format > Format {
			return nil, fmt.Errorf("$.format: %w", checkFormat(head.Format))
		}
		return nil, explain(err, text)
	}
	// A name pasted on macOS has its accents apart, which would give it another class_id than its folder's.
	for i := range db.Classes {
		db.Classes[i].Name = norm.NFC.String(db.Classes[i].Name)
	}
	if db.Teaching != nil {
		for i := range db.Teaching.Views {
			db.Teaching.Views[i].Class = norm.NFC.String(db.Teaching.Views[i].Class)
		}
	}
	return db.checked()
}

func explain(err error, text []byte) error {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(text[:min(int(e.ByteOffset), len(text))], []byte("\n"))
		return fmt.Errorf("%s: not JSON at line %d: %w", pathOf(e.JSONPointer), line, e.Err)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || e.GoType == nil:
		return err
	case errors.Is(e.Err, json.ErrUnknownName):
		return fmt.Errorf("%s: no such field; see docs/model-format.md", pathOf(e.JSONPointer))
	}
	return fmt.Errorf("%s: must be %s; see docs/model-format.md", pathOf(e.JSONPointer), describe(e.GoType))
}

// describe says what a field takes, in JSON's words.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	case reflect.Int8:
		return "a whole number from -128 to 127"
	case reflect.Int:
		return "a whole number"
	case reflect.Float32:
		return "a number of ordinary size"
	case reflect.Array:
		return fmt.Sprintf("a list of %d", t.Len())
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "base64 text"
		}
		return "a list"
	}
	return "an object"
}

func pathOf(pointer jsontext.Pointer) string {
	path := "$"
	for token := range pointer.Tokens() {
		if token != "" && strings.Trim(token, "0123456789") == "" {
			path += "[" + token + "]"
		} else {
			path += "." + token
		}
	}
	return path
}
