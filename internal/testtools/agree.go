package testtools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// agreedDepth is how many frames of each stack are compared.
const agreedDepth = 3

// Agrees checks that package jfr and the JDK read the same from a file: the counts
// of "jfr summary", and every value of "jfr print --json". It returns the number
// of events.
func (j JDK) Agrees(t testing.TB, path string) int {
	t.Helper()
	file := Must(os.Open(path))
	defer file.Close()
	ours, counts, types := map[string]int{}, map[string]int{}, map[string][]*jfr.Type{}
	for e, err := range jfr.Events(file) {
		Check(t, err)
		ours[e.Type.Name+spellValue(e.Value())]++
		counts[e.Type.Name]++
		if !slices.Contains(types[e.Type.Name], e.Type) {
			types[e.Type.Name] = append(types[e.Type.Name], e.Type)
		}
	}
	if theirs := j.Counts(t, path); !maps.Equal(counts, theirs) {
		t.Errorf("counts differ:\nours   %v\ntheirs %v", counts, theirs)
	}
	events, reported := j.Events(t, path, "--stack-depth", strconv.Itoa(agreedDepth)), map[string]bool{}
	for _, e := range events {
		text := e.Type
		if i := slices.IndexFunc(types[e.Type], func(t *jfr.Type) bool { return len(t.Fields) == len(e.Values) }); i >= 0 {
			text += spellStruct(types[e.Type][i], e.Values)
		}
		ours[text]--
		if ours[text] < 0 && !reported[e.Type] {
			reported[e.Type] = true
			words := strings.NewReplacer(" ", "\n")
			t.Error("the JDK has another", e.Type, Difference(words.Replace(nearest(text, ours)), words.Replace(text)))
		}
	}
	for text, left := range ours {
		if left > 0 && !t.Failed() {
			t.Errorf("the JDK lacks\n%.500s", text)
		}
	}
	return len(events)
}

func nearest(text string, among map[string]int) (best string) {
	longest := 0
	for other, left := range among {
		n := 0
		for n < min(len(text), len(other)) && text[n] == other[n] {
			n++
		}
		if left > 0 && n > longest {
			best, longest = other, n
		}
	}
	return best
}

// The two spellings meet where the JDK's JSON loses something: it has null for a
// float that is not finite, and JDK 17 prints unsigned numbers with a sign.

func spellValue(v jfr.Value) string {
	var parts []string
	switch v.Kind() {
	case jfr.Null:
		return "null"
	case jfr.Bool:
		return strconv.FormatBool(v.Bool())
	case jfr.Int, jfr.Uint:
		return spellInteger(v.Type(), v.Uint())
	case jfr.Float:
		return spellFloat(v.Type(), v.Float())
	case jfr.String:
		return strconv.Quote(strings.ToValidUTF8(v.Text(), "\ufffd"))
	case jfr.Duration:
		return v.Duration().String()
	case jfr.Time:
		return v.Time().UTC().Format(time.RFC3339Nano)
	case jfr.Array:
		for element := range v.Elements() {
			if element.Kind() == jfr.Null && v.Descriptor().Annotations.Has(jfr.NullElementAnnotation) {
				parts = append(parts, spellZero(v.Type()))
			} else if v.Descriptor().Name != "frames" || len(parts) < agreedDepth {
				parts = append(parts, spellValue(element))
			}
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	for f, value := range v.Fields() {
		parts = append(parts, f.Name+"="+spellValue(value))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// spellZero spells what stands in for a null in an array.
func spellZero(t *jfr.Type) string {
	var parts []string
	for _, f := range t.Fields {
		text := map[jfr.Kind]string{jfr.Bool: "false", jfr.String: "null", jfr.Duration: "0s", jfr.Time: "1970-01-01T00:00:00Z"}[f.ElementKind()]
		switch {
		case f.Array:
			text = "[]"
		case f.Pooled:
			text = "null"
		case len(f.Type.Fields) > 0:
			text = spellZero(f.Type)
		}
		text = cmp.Or(text, "0")
		if t.Simple {
			return text
		}
		parts = append(parts, f.Name+"="+text)
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func spellInteger(t *jfr.Type, bits uint64) string {
	width := map[string]int{"byte": 8, "short": 16, "char": 16, "int": 32, "long": 64}[t.Name]
	return strconv.FormatUint(bits<<(64-width)>>(64-width), 10)
}

func spellFloat(t *jfr.Type, f float64) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return "null"
	}
	return strconv.FormatFloat(f, 'g', -1, map[string]int{"float": 32, "double": 64}[t.Name])
}

func spellStruct(t *jfr.Type, values map[string]json.RawMessage) string {
	var parts []string
	for i := range t.Fields {
		f := &t.Fields[i]
		parts = append(parts, f.Name+"="+spellJSON(f, values[f.Name], f.Array))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func decode[T any](raw json.RawMessage) (value T) {
	if err := json.Unmarshal(raw, &value); err != nil {
		panic(fmt.Errorf("%.200s: %w", raw, err))
	}
	return value
}

func spellJSON(f *jfr.Field, raw json.RawMessage, isArray bool) string {
	switch kind := f.ElementKind(); {
	case string(raw) == "null":
		return "null"
	case isArray:
		var parts []string
		for _, element := range decode[[]json.RawMessage](raw) {
			parts = append(parts, spellJSON(f, element, false))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case f.Type.Simple && raw[0] == '{':
		return spellJSON(&f.Type.Fields[0], decode[map[string]json.RawMessage](raw)[f.Type.Fields[0].Name], false)
	case f.Type.Simple:
		return spellJSON(&f.Type.Fields[0], raw, false)
	case kind == jfr.Struct:
		return spellStruct(f.Type, decode[map[string]json.RawMessage](raw))
	case kind == jfr.Bool:
		return string(raw)
	case kind == jfr.String:
		return strconv.Quote(decode[string](raw))
	case kind == jfr.Float:
		return spellFloat(f.Type, decode[float64](raw))
	case kind == jfr.Duration || kind == jfr.Time:
		return spellTime(f, raw)
	case f.Type.Name == "char":
		return strconv.Itoa(int([]rune(decode[string](raw))[0]))
	}
	n := decode[*big.Int](raw)
	bits := n.And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	if f.Annotations.Has(jfr.OptionalAnnotation) && bits == jfr.AbsentLong {
		return "null"
	}
	return spellInteger(f.Type, bits)
}

func spellTime(f *jfr.Field, raw json.RawMessage) string {
	span, isSpan := f.Meaning("Timespan")
	if raw[0] != '"' { // in an array, or a struct of one field, the JDK applies no unit
		n := decode[int64](raw)
		unit := map[string]time.Duration{"TICKS": 1, "NANOSECONDS": 1, "MICROSECONDS": 1e3, "MILLISECONDS": 1e6, "SECONDS": 1e9}[span]
		stamp, _ := f.Meaning("Timestamp")
		switch _, unsigned := f.Meaning("Unsigned"); {
		case n == math.MinInt64:
			return "null"
		case isSpan && unsigned:
			return (time.Duration(Must(strconv.ParseUint(spellInteger(f.Type, uint64(n)), 10, 64))) * unit).String()
		case isSpan:
			return (time.Duration(n) * unit).String()
		case stamp == "TICKS":
			return time.Unix(0, n).UTC().Format(time.RFC3339Nano)
		}
		return time.UnixMilli(n).UTC().Format(time.RFC3339Nano)
	}
	text := decode[string](raw)
	if !isSpan {
		for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04Z07:00"} {
			if t, err := time.Parse(layout, text); err == nil {
				if t.Year() < 1971 { // so far from the chunk, the JDK's float64 is out by some nanoseconds
					t = t.Round(time.Millisecond)
				}
				return t.UTC().Format(time.RFC3339Nano)
			}
		}
		return "null" // the year -999999999
	}
	// Each part of PT-1H-2M-3.5S has its own sign.
	iso := strings.ToLower(strings.TrimPrefix(text, "PT"))
	d, err := time.ParseDuration(strings.ReplaceAll(iso, "-", ""))
	switch negative := strings.Contains(iso, "-"); {
	case err != nil && negative:
		return "null"
	case err != nil:
		d = math.MaxInt64
	case negative:
		d = -d
	}
	return d.String()
}
