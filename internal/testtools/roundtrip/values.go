package roundtrip

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/runtime/event"
)

type generator struct {
	*rand.Rand
	now time.Time
	// secret says that the value at hand lies in a sensitive field, and so bears a marker.
	secret  bool
	interns map[reflect.Type]reflect.Value // by the type of reference
}

func newGenerator(r *rand.Rand, interns []any) *generator {
	g := &generator{r, time.Now(), false, map[reflect.Type]reflect.Value{}}
	for _, intern := range append(interns, event.InternThread, event.InternThreadGroup, event.InternClass, event.InternClassLoader,
		event.InternPackage, event.InternModule, event.InternMethod, event.InternStackTrace, event.InternStackFrame, event.InternFrameType) {
		g.interns[reflect.TypeOf(intern).Out(0)] = reflect.ValueOf(intern)
	}
	return g
}

func (g *generator) field(f *catalog.Field, t reflect.Type, depth int) reflect.Value {
	if f.Sensitive && !g.secret {
		g.secret = true
		defer func() { g.secret = false }()
	}
	if g.secret && f.IsBytes() {
		bytes := reflect.MakeSlice(t, len(markerText), len(markerText))
		copy(unsafe.Slice((*byte)(bytes.UnsafePointer()), len(markerText)), markerText)
		return bytes
	}
	if !f.Array {
		return g.element(f, t, depth)
	}
	array := reflect.Zero(t)
	for range g.IntN(max(1, 4-depth)) {
		array = reflect.Append(array, g.element(f, t.Elem(), depth+1))
	}
	return array
}

func (g *generator) element(f *catalog.Field, t reflect.Type, depth int) reflect.Value {
	v := reflect.New(t).Elem()
	switch {
	case f.IsText():
		v.SetString(g.text())
	case f.Inline:
		for i, inner := range f.Type.Fields {
			v.Field(i).Set(g.field(inner, t.Field(i).Type, depth+1))
		}
	case f.IsStruct():
		g.reference(f, v, depth)
	case f.Type != nil:
		v.SetInt(int64(f.Type.Values[g.IntN(len(f.Type.Values))].Number))
	case g.secret && mark(f, v):
	case f.DurationUnit() > 0:
		// The JDK converts through a float64, and takes the ends of a type's range for marks.
		n := g.Int64N(min(1<<(f.Base.Bits()-1)-1, 1<<52/int64(f.DurationUnit()))) >> g.IntN(40)
		if !f.Unsigned && g.IntN(4) == 0 {
			n = -n
		}
		v.SetInt(n * int64(f.DurationUnit()))
	case g.IntN(8) == 0: // the zero value
	case f.TimeUnit() > 0:
		v.Set(reflect.ValueOf(time.Unix(0, g.now.UnixNano()-g.Int64N(1e15)).Truncate(f.TimeUnit())))
	default:
		g.plain(f, v)
	}
	return v
}

func (g *generator) reference(f *catalog.Field, v reflect.Value, depth int) {
	if depth > 3 || g.IntN(5) == 0 {
		return
	}
	intern, inline := g.interns[v.Type()], *f
	inline.Inline = true
	v.Set(intern.Call([]reflect.Value{g.element(&inline, intern.Type().In(0), depth)})[0])
}

func (g *generator) plain(f *catalog.Field, v reflect.Value) {
	bits := []uint64{g.Uint64() >> g.IntN(64), g.Uint64(), math.MaxUint64, 1<<max(0, f.Base.Bits()-1) - 1, 1 << max(0, f.Base.Bits()-1)}[g.IntN(5)]
	if f.Optional && bits == 1<<63 {
		bits++
	}
	switch {
	case f.Base == catalog.Boolean:
		v.SetBool(g.IntN(2) == 0)
	case f.Base == catalog.Error:
		v.Set(reflect.ValueOf(errors.New(g.text())))
	case f.Base == catalog.Char:
		v.SetUint(uint64(' ' + g.IntN(0xd000)))
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			v.Index(i).SetUint(g.Uint64())
		}
	case v.CanFloat():
		v.SetFloat(g.NormFloat64() * math.Pow(10, float64(g.IntN(60)-30)))
	case v.CanInt():
		v.SetInt(int64(bits))
	default:
		v.SetUint(bits)
	}
}

func (g *generator) text() string {
	pieces := []string{"", "a", "word ", "<&\"'>", "\n\t\x01", "é", "日本語", "😀", strings.Repeat("long ", 40)}
	var text strings.Builder
	for range g.IntN(4) {
		text.WriteString(pieces[g.IntN(len(pieces))])
	}
	if g.secret {
		text.WriteString(markerText)
	}
	return text.String()
}
