package modelpack_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"

	"turnsight/infer"
	"turnsight/modelpack"
)

// seal frames the two parts of format 1 as docs/model-format.md says, without the package's help.
func seal(format uint32, running, teaching []byte) []byte {
	blob := must(binary.Append([]byte("TURNSGHT"), binary.LittleEndian, []uint32{format, uint32(len(running)), uint32(len(teaching))}))
	blob = slices.Concat(blob, running, teaching)
	sum := sha256.Sum256(blob)
	return append(blob, sum[:]...)
}

// tagged is a part of format 2, unpacked.
type tagged struct {
	tag   string
	plain []byte
}

func sized(content []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(content))), content...)
}

// sealTagged does the same for format 2.
func sealTagged(parts ...tagged) []byte {
	blob := []byte("TURNSGHT\x02\x00\x00\x00")
	for _, p := range parts {
		blob = slices.Concat(blob, []byte(p.tag), sized(compress(p.plain)))
	}
	blob = append(blob, "SUMS\x20\x00\x00\x00"...)
	sum := sha256.Sum256(blob)
	return append(blob, sum[:]...)
}

// tableOf lays classes out as the manual says.
func tableOf(classes []infer.Class) []byte {
	var fields, text, templates []byte
	var alphas [4][]byte
	put := func(values ...any) {
		for _, value := range values {
			switch v := value.(type) {
			case int:
				fields = binary.AppendUvarint(fields, uint64(v))
			case string:
				fields, text = binary.AppendUvarint(fields, uint64(len(v))), append(text, v...)
			default:
				fields = must(binary.Append(fields, binary.LittleEndian, v))
			}
		}
	}
	put(len(classes))
	for _, c := range classes {
		put(c.Name, c.Radius, c.TemplateRadius, c.SizeSlack, c.Handed, c.NeedsColour, len(c.Limits))
		for _, l := range c.Limits {
			put(string(l.Trait), l.Low, l.High)
		}
		put(len(c.Objects))
		for _, o := range c.Objects {
			put(o.Name, len(o.Aspects))
			for _, a := range o.Aspects {
				put(a.Weight, len(a.Alpha), len(a.Views))
				for i, b := range must(binary.Append(nil, binary.LittleEndian, a.Alpha)) {
					alphas[i%4] = append(alphas[i%4], b)
				}
				for _, v := range a.Views {
					put(v.Name, v.Symmetry, v.Size, v.Template.Unit)
					templates = must(binary.Append(templates, binary.LittleEndian, v.Template.Values))
				}
			}
		}
	}
	return slices.Concat(sized(fields), sized(text), sized(alphas[0]), sized(alphas[1]), sized(alphas[2]), sized(alphas[3]), sized(templates))
}

func taggedParts() (head, classes, teaching tagged) {
	db := sampleDatabase()
	classes, db.Classes = tagged{"CLAS", tableOf(db.Classes)}, nil
	return tagged{"HEAD", must(cbor.Marshal(db.Parameters))}, classes, tagged{"TEAC", must(cbor.Marshal(db.Teaching))}
}

var compressor = must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest)))

func compress(plain []byte) []byte { return compressor.EncodeAll(plain, nil) }

func plainParts() (running, teaching []byte) {
	db := sampleDatabase()
	return must(cbor.Marshal(db.Parameters)), must(cbor.Marshal(db.Teaching))
}

func wantBlobRefused(t *testing.T, blob []byte, want string) {
	t.Helper()
	model, err := modelpack.Decode(blob)
	wantRefusal(t, model, err, want)
	db, err := modelpack.DecodeDatabase(blob)
	wantRefusal(t, db, err, want)
}

func TestBlobFollowsTheManual(t *testing.T) {
	running, teaching := plainParts()
	head, classes, taught := taggedParts()
	for format, blob := range map[int][]byte{1: seal(1, compress(running), compress(teaching)), 2: sealTagged(head, classes, taught)} {
		got, want := must(modelpack.DecodeDatabase(blob)), sampleDatabase()
		if want.Format = format; !reflect.DeepEqual(got, want) || !bytes.Equal(must(modelpack.Encode(got)), sampleBlob()) {
			t.Errorf("a blob of format %d made by the manual is another model", format)
		}
	}
}

// A field that is added to a class must be added to its table too.
func TestManyClassesKeepTheirOrderAndEveryField(t *testing.T) {
	db := sampleDatabase()
	for record, fields := range map[reflect.Type]int{
		reflect.TypeFor[infer.Class](): 9, reflect.TypeFor[infer.Limit](): 3, reflect.TypeFor[infer.Object](): 2,
		reflect.TypeFor[infer.Aspect](): 3, reflect.TypeFor[infer.View](): 5,
	} {
		if record.NumField() != fields {
			t.Errorf("%v has %d fields, and the table was written for %d", record, record.NumField(), fields)
		}
	}
	for i := range 700 {
		class := db.Classes[i%2]
		class.Name, class.Handed, class.NeedsColour = strconv.Itoa(i), i%3 == 0, i%5 == 0
		db.Classes = append(db.Classes, class)
	}
	if !reflect.DeepEqual(must(modelpack.DecodeDatabase(must(modelpack.Encode(db)))), db) {
		t.Error("the blob holds another model")
	}
}

func TestEveryCutOfATableIsRefused(t *testing.T) {
	head, classes, _ := taggedParts()
	for n := 0; n < len(classes.plain); n += 7 {
		wantBlobRefused(t, sealTagged(head, tagged{"CLAS", classes.plain[:n]}), "malformed")
	}
}

func TestHashIsOfTheRunningPart(t *testing.T) {
	db := sampleDatabase()
	hash := func() string { return must(modelpack.Decode(must(modelpack.Encode(db)))).Hash }
	whole := hash()
	if db.Teaching = nil; hash() != whole || len(whole) != 16 {
		t.Errorf("stripping changed the hash from %s to %s", whole, hash())
	}
	if db.Classes[0].Radius *= 2; hash() == whole {
		t.Error("an edit left the hash as it was")
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	blob := sampleBlob()
	for n := range blob {
		wantBlobRefused(t, blob[:n], "truncated")
	}
	wantBlobRefused(t, append(blob, '\n'), "damaged")
}

func TestBitFlipsAreRefused(t *testing.T) {
	blob, rng := sampleBlob(), rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		bit, want := i, "; " // Whatever a damaged header is taken for, the error has a way out.
		if i >= 20*8 {
			bit, want = 20*8+rng.IntN(8*len(blob)-20*8), "copy or build it again"
		}
		blob[bit/8] ^= 1 << (bit % 8)
		wantBlobRefused(t, blob, want)
		blob[bit/8] ^= 1 << (bit % 8)
	}
}

func TestForeignBlobsAreRefused(t *testing.T) {
	running, _ := plainParts()
	invalid := sampleDatabase()
	invalid.Classes[1].Radius = -1
	head, classes, teaching := taggedParts()
	for want, blob := range map[string][]byte{
		`"MORE" is unknown`:     sealTagged(head, classes, tagged{"MORE", nil}),
		"repeated":              sealTagged(head, head, classes),
		"checksum":              sealTagged(head, teaching, classes),
		"$.classes: is missing": sealTagged(head),
		"own counts":            sealTagged(head, tagged{"CLAS", slices.Concat(sized([]byte{0xff, 0xff, 0xff, 0x7f}), make([]byte, 6*4))}),
		"format 3, and this Turnsight reads up to 2; upgrade": seal(3, compress(running), nil),
		"damaged":               seal(0, compress(running), nil),
		"not a Turnsight model": sampleJSON(),
		"over the limit":        append(sampleBlob(), make([]byte, modelpack.MaxBlobBytes)...),
		"malformed":             seal(1, running, nil),
		"unknown field":         seal(1, compress(must(cbor.Marshal(map[string]int{"gain": 1}))), nil),
		"$.classes[1].radius":   seal(1, compress(must(cbor.Marshal(invalid.Parameters))), nil),
	} {
		t.Run(want, func(t *testing.T) { wantBlobRefused(t, blob, want) })
	}
}

// allocated returns the bytes that do allocates, freed or not.
func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBombsTakeLittleMemory(t *testing.T) {
	const million = 1 << 20
	type record = map[string]any
	part := func(r record) []byte { return compress(must(cbor.Marshal(r))) }
	// A stream does not declare its size.
	var stream bytes.Buffer
	writer := must(zstd.NewWriter(&stream, zstd.WithWindowSize(million)))
	for range 256 {
		must(writer.Write(make([]byte, million)))
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	empties := slices.Repeat([]struct{}{{}}, million)
	running, _ := plainParts()
	for name, bomb := range map[string][]byte{
		"declared zeros":  compress(make([]byte, 256*million)),
		"streamed zeros":  stream.Bytes(),
		"many frames":     bytes.Repeat(compress(make([]byte, million)), 256),
		"empty classes":   part(record{"classes": empties}),
		"empty views":     part(record{"views": empties}),
		"numbers":         part(record{"Classes": make([]int, million), "Views": make([]int, million)}),
		"nested":          part(record{"classes": slices.Repeat([]record{{"objects": make([]int, 1000)}}, 3000)}),
		"empty rows":      part(record{"projection": record{"directions": slices.Repeat([][]int{{}}, million)}}),
		"tagged":          part(record{"classes": cbor.Tag{Number: 1000, Content: empties}}),
		"claimed length":  compress([]byte("\xa1\x67classes\x9a\x7f\xff\xff\xff")),
		"endless nesting": compress(bytes.Repeat([]byte{0x81}, million)),
	} {
		t.Run(name, func(t *testing.T) {
			for _, blob := range [][]byte{seal(1, bomb, nil), seal(1, compress(running), bomb)} {
				if n := allocated(func() {
					db, err := modelpack.DecodeDatabase(blob)
					wantRefusal(t, db, err, "malformed")
				}); n > 40*million {
					t.Errorf("a blob of %d bytes took %d MB", len(blob), n/million)
				}
			}
		})
	}
}

// The parts are sealed after the edit, or nothing would get past the checksum.
func FuzzBlob(f *testing.F) {
	running, teaching := plainParts()
	f.Add(running, teaching)
	f.Add(running, []byte{})
	head, classes, _ := taggedParts()
	f.Add(classes.plain, []byte{})
	f.Fuzz(func(t *testing.T, running, teaching []byte) {
		for _, blob := range [][]byte{running, seal(1, running, teaching), seal(1, compress(running), compress(teaching)), sealTagged(head, tagged{"CLAS", running})} {
			if model, err := modelpack.Decode(blob); err == nil {
				wantSaneAnswer(t, model)
			}
			if db, err := modelpack.DecodeDatabase(blob); err == nil {
				must(modelpack.DecodeJSON(must(modelpack.EncodeJSON(db))))
			}
		}
	})
}
