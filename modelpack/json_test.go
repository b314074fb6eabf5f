package modelpack_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"turnsight/modelpack"
)

func TestDatabaseAsPeopleSaveIt(t *testing.T) {
	text := sampleJSON()
	crlf := bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string][]byte{
		"untouched":           text,
		"accents apart":       regexp.MustCompile(`("class": "|\n      "name": ")é`).ReplaceAll(text, []byte("${1}e\u0301")),
		"CRLF":                crlf,
		"BOM":                 must(unicode.UTF8BOM.NewEncoder().Bytes(crlf)),
		"UTF-16LE":            must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)),
		"UTF-16BE":            must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text)),
		"sorted and minified": must(json.Marshal(tree)),
	} {
		if db, err := modelpack.DecodeJSON(saved); err != nil || !bytes.Equal(must(modelpack.Encode(db)), sampleBlob()) {
			t.Errorf("%s: not the same model: %v", name, err)
		}
	}
}

// edited returns the sample with the value at a JSON path replaced.
func edited(t *testing.T, path, value string) []byte {
	var root any
	if err := json.Unmarshal(sampleJSON(), &root); err != nil {
		t.Fatal(err)
	}
	node, steps := root, regexp.MustCompile(`\w+`).FindAllString(path, -1)
	for i, step := range steps {
		last := i == len(steps)-1
		if index, err := strconv.Atoi(step); err == nil && last {
			node.([]any)[index] = json.RawMessage(value)
		} else if err == nil {
			node = node.([]any)[index]
		} else if last {
			node.(map[string]any)[step] = json.RawMessage(value)
		} else {
			node = node.(map[string]any)[step]
		}
	}
	return must(json.Marshal(root))
}

func TestFaultsAreRefusedWithTheirPath(t *testing.T) {
	const aspect = "$.classes[1].objects[0].aspects[0]"
	for _, c := range []struct{ path, value, want string }{
		{"$.format", "3", "the model has format 3"},
		{"$.format", "0", "the format must be from 1 to 2"},
		{"$.format", `"1"`, "must be a whole number"},
		{"$.descriptor", `"sift"`, `is "sift"`},
		{"$.geometry.framing", `"loose"`, `is "loose"`},
		{"$.geometry.width", "0", "is 0"},
		{"$.projection.sharpness", "0", "is 0"},
		{"$.projection.mean", "[1, 2]", "has 2 values"},
		{"$.projection.mean[7]", "null", "is null"},
		{"$.projection.mean[7]", "1e99", "must be a number"},
		{"$.projection.directions", "[]", "is missing or empty"},
		{"$.projection.directions", "[" + strings.Repeat("[],", 64) + "[]]", "has 65 rows"},
		{"$.projection.directions[1]", "[1]", "has 1 values"},
		{"$.scoring", "[]", "must be an object"},
		{"$.scoring.second_look", "1.5", "is 1.5"},
		{"$.scoring.secondlook", "0.5", "no such field"},
		{"$.classes", "[]", "is missing or empty"},
		{"$.classes", "{}", "must be a list"},
		{"$.classes[1].name", `"Unknown"`, `"Unknown" is kept`},
		{"$.classes[1].name", strconv.Quote(sampleDatabase().Classes[0].Name), "there are two classes"},
		{"$.classes[1].name", "8", "must be text"},
		{"$.classes[1].radius", "-1", "is -1"},
		{"$.classes[1].handed", `"yes"`, "must be true or false"},
		{"$.classes[1].limits[0].trait", `"mass"`, `is "mass"`},
		{"$.classes[1].limits[0].high", "-50", "is -50"},
		{aspect + ".weight", "-0.5", "is -0.5"},
		{aspect + ".weight", `"0,5"`, "must be a number"},
		{aspect + ".alpha", "[1, 2]", "has 2 values, and needs 3"},
		{aspect + ".alpha[2]", "0", "is 0"},
		{aspect + ".views", "[]", "is missing or empty"},
		{aspect + ".views[0].symmetry", "-1", "is -1"},
		{aspect + ".views[0].template.values", "[1]", "has 1 values"},
		{aspect + ".views[0].template.values[3]", "128", "must be a whole number from -128 to 127"},
		{"$.teaching.max_views", "-1", "must not be negative"},
		{"$.teaching.views[1].span", "2", "must be from 0 to 1"},
		{"$.teaching.views[1].cutout.jpeg", `"AAAA"`, "must be a JPEG"},
		{"$.teaching.views[1].cutout.mask", `"?"`, "must be base64"},
		{"$.teaching.views[1].cutout.mask", `""`, "must be a PNG"},
		{"$.teaching.views[1].cutout.backdrop", "[1, 2]", "must be a list of 3"},
		{"$.teaching.views[1].cutout.scale", "0", "must be from 1"},
	} {
		db, err := modelpack.DecodeJSON(edited(t, c.path, c.value))
		wantRefusal(t, db, err, c.path+": "+c.want)
	}
}

func TestDamagedDatabasesAreRefused(t *testing.T) {
	text := sampleJSON()
	for want, damaged := range map[string][]byte{
		"$.classes[0].objects[0].aspects[*].weight: the weights add up": edited(t, "$.classes[0].objects[0].aspects[0].weight", "0.01"),
		`$.teaching.ignore[0]: is "color"`:                              edited(t, "$.teaching.ignore", `["color"]`),
		"upgrade Turnsight":                                             []byte(`{"parts": null, "format": 3}`),
		"not JSON at line 2":                                            bytes.Replace(text, []byte(`"format"`), []byte("format"), 1),
		"duplicate":                                                     bytes.Replace(text, []byte("{"), []byte(`{"format": 1,`), 1),
		"invalid UTF-8":                                                 must(charmap.Windows1252.NewEncoder().Bytes(text)),
		"after top-level value":                                         append(sampleJSON(), text...),
	} {
		db, err := modelpack.DecodeJSON(damaged)
		wantRefusal(t, db, err, want)
	}
	for n := 0; n < len(text)-1; n += 1 + n/50 {
		db, err := modelpack.DecodeJSON(text[:n])
		wantRefusal(t, db, err, "not JSON")
	}
}

func TestHollowDatabaseTakesLittleMemory(t *testing.T) {
	text := []byte(`{"classes": [` + strings.Repeat("{},", 1<<20) + "{}]}")
	if n := allocated(func() {
		db, err := modelpack.DecodeJSON(text)
		wantRefusal(t, db, err, "far more entries")
	}); n > 10*uint64(len(text)) {
		t.Errorf("%d bytes took %d", len(text), n)
	}
}

func TestManualNamesEveryField(t *testing.T) {
	manual := string(must(os.ReadFile("../docs/model-format.md")))
	var visit func(reflect.Type)
	visit = func(kind reflect.Type) {
		switch kind.Kind() {
		case reflect.Pointer, reflect.Slice:
			visit(kind.Elem())
		case reflect.Struct:
			for field := range kind.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !regexp.MustCompile("[`.]"+name+"[`.[]").MatchString(manual) {
					t.Errorf("docs/model-format.md does not explain %q", name)
				}
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[modelpack.Database]())
}

func FuzzJSON(f *testing.F) {
	db := sampleDatabase()
	f.Add(sampleJSON())
	db.Teaching = nil
	f.Add(must(json.Marshal(db)))
	f.Fuzz(func(t *testing.T, text []byte) {
		db, err := modelpack.DecodeJSON(text)
		if err != nil {
			wantRefusal(t, db, err, "$")
			return
		}
		wantSaneAnswer(t, must(modelpack.Decode(must(modelpack.Encode(db)))))
	})
}
