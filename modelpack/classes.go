package modelpack

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unsafe"

	"turnsight/features"
	"turnsight/infer"
)

// table is a part that holds classes. CBOR would take seconds to read ten
// thousand of them. Like bytes lie together, so that they compress well.
//
// One walk over the classes both writes and reads it, so the two cannot disagree.
type table struct {
	fields, text []byte
	// alphas holds each alpha's first byte, each one's second, and so on.
	alphas    [4][]byte
	templates []byte

	reading bool
	// What is left to read of the text, as one string that the names share.
	names string
	// short says that reading asked for more than there is.
	short bool
}

func (t *table) columns() []*[]byte {
	return []*[]byte{&t.fields, &t.text, &t.alphas[0], &t.alphas[1], &t.alphas[2], &t.alphas[3], &t.templates}
}

func writeClasses(classes []infer.Class) (plain []byte) {
	var t table
	list(&t, &classes, classBytes, t.class)
	for _, column := range t.columns() {
		plain = append(order.AppendUint32(plain, uint32(len(*column))), *column...)
	}
	return plain
}

// readClasses keeps plain, which the templates point into.
func readClasses(plain []byte) (classes []infer.Class, err error) {
	t := table{reading: true}
	for _, column := range t.columns() {
		*column = t.take(&plain, int(order.Uint32(t.take(&plain, 4)[:4])))
	}
	t.names, t.text = string(t.text), nil
	list(&t, &classes, classBytes, t.class)
	if t.short || len(plain)+len(t.names) > 0 || slices.ContainsFunc(t.columns(), func(c *[]byte) bool { return len(*c) > 0 }) {
		return nil, errors.New("a table of classes does not match its own counts")
	}
	return classes, nil
}

// The fewest bytes of fields that each kind of record takes in a valid model.
// They keep a false count from taking memory out of proportion to the table.
const (
	limitBytes  = 9
	viewBytes   = 10
	aspectBytes = 6 + viewBytes
	objectBytes = 2 + aspectBytes
	classBytes  = 17 + objectBytes
)

func (t *table) class(c *infer.Class) {
	t.name(&c.Name)
	t.float(&c.Radius)
	t.float(&c.TemplateRadius)
	t.float(&c.SizeSlack)
	t.flag(&c.Handed)
	t.flag(&c.NeedsColour)
	list(t, &c.Limits, limitBytes, func(l *infer.Limit) {
		t.name((*string)(&l.Trait))
		t.float(&l.Low)
		t.float(&l.High)
	})
	list(t, &c.Objects, objectBytes, func(o *infer.Object) {
		t.name(&o.Name)
		list(t, &o.Aspects, aspectBytes, t.aspect)
	})
}

func (t *table) aspect(a *infer.Aspect) {
	t.float(&a.Weight)
	t.alpha(&a.Alpha)
	list(t, &a.Views, viewBytes, func(v *infer.View) {
		t.name(&v.Name)
		if symmetry := t.count(v.Symmetry); t.reading {
			v.Symmetry = symmetry
		}
		t.float(&v.Size)
		t.float(&v.Template.Unit)
		t.template(&v.Template.Values)
	})
}

func list[T any](t *table, items *[]T, itemBytes int, walk func(*T)) {
	if n := t.count(len(*items)); t.reading {
		if t.short = t.short || n > len(t.fields)/itemBytes; t.short {
			return
		}
		*items = make([]T, n)
	}
	for i := 0; i < len(*items) && !t.short; i++ {
		walk(&(*items)[i])
	}
}

// take cuts n bytes from a column. If it has too few, the result is empty, with room for a number.
func (t *table) take(column *[]byte, n int) (taken []byte) {
	if n < 0 || n > len(*column) {
		t.short = true
		return make([]byte, 0, 4)
	}
	taken, *column = (*column)[:n:n], (*column)[n:]
	return taken
}

// count writes n and returns it, or returns what it reads.
func (t *table) count(n int) int {
	if !t.reading {
		t.fields = binary.AppendUvarint(t.fields, uint64(n))
		return n
	}
	read, width := binary.Uvarint(t.fields)
	if width <= 0 || read > math.MaxInt32 {
		t.short = true
		return 0
	}
	t.fields = t.fields[width:]
	return int(read)
}

func (t *table) flag(on *bool) {
	if t.reading {
		*on = t.count(0) != 0
	} else if *on {
		t.count(1)
	} else {
		t.count(0)
	}
}

func (t *table) float(x *float32) {
	if t.reading {
		*x = math.Float32frombits(order.Uint32(t.take(&t.fields, 4)[:4]))
	} else {
		t.fields = order.AppendUint32(t.fields, math.Float32bits(*x))
	}
}

func (t *table) name(name *string) {
	switch n := t.count(len(*name)); {
	case !t.reading:
		t.text = append(t.text, *name...)
	case n > len(t.names):
		t.short = true
	default:
		*name, t.names = t.names[:n], t.names[n:]
	}
}

func (t *table) alpha(alpha *[]float32) {
	n := t.count(len(*alpha))
	if !t.reading {
		for _, x := range *alpha {
			for b := range t.alphas {
				t.alphas[b] = append(t.alphas[b], byte(math.Float32bits(x)>>(8*b)))
			}
		}
		return
	}
	b0, b1, b2, b3 := t.take(&t.alphas[0], n), t.take(&t.alphas[1], n), t.take(&t.alphas[2], n), t.take(&t.alphas[3], n)
	if t.short {
		return
	}
	values := make([]float32, n)
	for i := range values {
		values[i] = math.Float32frombits(uint32(b0[i]) | uint32(b1[i])<<8 | uint32(b2[i])<<16 | uint32(b3[i])<<24)
	}
	*alpha = values
}

func (t *table) template(values *[]int8) {
	if t.reading {
		*values = recast[int8](t.take(&t.templates, features.TemplateLength))
	} else {
		t.templates = append(t.templates, recast[byte](*values)...)
	}
}

// recast views bytes with the other sign. Templates are most of a model, so they are not copied.
func recast[To, From int8 | byte](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}
