// Package eventslog sends events to a slog.Handler.
//
//	remove := eventslog.Forward(slog.Default().Handler(), slog.LevelInfo, events.HookRequest)
package eventslog

import (
	"bytes"
	"context"
	"encoding/hex"
	"log/slog"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/eventimpl"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Event is met by a pointer to any generated event E.
type Event[E any] interface {
	*E
	Type() *event.Type
	StartTime() time.Time
	Duration() time.Duration
	Goroutine() uint64
}

// Forward hooks an event, and gives each commit to the handler in the committing
// goroutine. The record has the event's start for its time and its full name for
// its message. Its attributes are "duration" and "goroutine" where the event has
// them, and the fields by their names in the catalog, without optional ones that
// are not set. A struct or a reference is a group, and a sensitive field is "@withheld".
func Forward[E any, P Event[E]](handler slog.Handler, level slog.Level, hook func(func(E)) (remove func())) (remove func()) {
	t := P(new(E)).Type()
	fields := layout.Of((*eventimpl.Type)(t)).Fields
	fields = fields[len(fields)-len(t.Schema.Fields):]
	return hook(func(e E) {
		ctx := context.Background()
		if handler.Enabled(ctx, level) {
			_ = handler.Handle(ctx, newRecord(P(new(e)), level, fields)) // as slog.Logger does
		}
	})
}

func newRecord[E any, P Event[E]](e P, level slog.Level, fields []jfr.Field) slog.Record {
	t := e.Type()
	record := slog.NewRecord(e.StartTime(), level, t.Name(), 0)
	if t.Schema.Duration {
		record.AddAttrs(slog.Duration("duration", e.Duration()))
	}
	if t.Schema.Thread {
		record.AddAttrs(slog.Uint64("goroutine", e.Goroutine()))
	}
	// A generated struct holds its state, its fields, and a flag for each optional one.
	members, optional := reflect.ValueOf(e).Elem(), 0
	budget := maxValues
	for i, f := range fields {
		if slices.Contains(t.Schema.Fields[i].Annotations, jfr.OptionalAnnotation) {
			optional++
			if !members.Field(1+len(fields)).Index(optional-1).Bool() && !isSensitive(f) {
				continue
			}
		}
		member := members.Field(1 + i)
		readable := reflect.NewAt(member.Type(), unsafe.Pointer(member.UnsafeAddr())).Elem()
		record.AddAttrs(attrOf(f, readable, &budget))
	}
	return record
}

// maxValues bounds the references that one record follows. They may form a cycle.
const maxValues = 256

var refType = reflect.TypeFor[eventimpl.Ref]()

func isSensitive(f jfr.Field) bool { return f.Annotations.Has(jfr.SensitiveAnnotation) }

func attrOf(f jfr.Field, v reflect.Value, budget *int) slog.Attr {
	if isSensitive(f) {
		return slog.String(f.Name, jfr.WithheldMark)
	}
	return slog.Attr{Key: f.Name, Value: valueOf(v, f.Type, budget)}
}

func valueOf(v reflect.Value, t *jfr.Type, budget *int) slog.Value {
	// A String or Error method that the program has given a catalog's struct could show what is sensitive.
	if v.Kind() == reflect.Struct && len(t.Fields) > 0 && !v.CanConvert(refType) {
		return composite(v, t, budget)
	}
	switch value := v.Interface().(type) {
	case nil, time.Time, time.Duration:
	case error:
		return slog.StringValue(eventimpl.ErrorText(value))
	case [16]byte:
		return idValue(value[:])
	case [8]byte:
		return idValue(value[:])
	case float32: // with the digits that it has, and not those of a float64
		short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'g', -1, 32), 64)
		return slog.Float64Value(short)
	case interface{ String() string }:
		return slog.StringValue(value.String())
	case interface{ HasValue() bool }: // an event.Ref
		target := v.Convert(refType).Interface().(eventimpl.Ref).Value()
		if target == nil {
			return slog.AnyValue(nil)
		}
		*budget--
		if *budget < 0 {
			return slog.StringValue("@cut")
		}
		return valueOf(reflect.ValueOf(target), t, budget)
	default:
		return composite(v, t, budget)
	}
	return slog.AnyValue(v.Interface())
}

func idValue(id []byte) slog.Value {
	if len(bytes.Trim(id, "\x00")) == 0 {
		return slog.AnyValue(nil)
	}
	return slog.StringValue(hex.EncodeToString(id))
}

func composite(v reflect.Value, t *jfr.Type, budget *int) slog.Value {
	var members []slog.Attr
	switch {
	case v.Kind() == reflect.Struct:
		for i, f := range t.Fields {
			members = append(members, attrOf(f, v.Field(i), budget))
		}
	case v.Kind() != reflect.Slice:
		return slog.AnyValue(v.Interface())
	case v.Type().Elem().PkgPath() == "" && v.Type().Elem().Kind() != reflect.Interface:
		// A handler may keep the record, and the slice is the committer's.
		return slog.AnyValue(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v).Interface())
	default:
		for i := range v.Len() {
			members = append(members, slog.Attr{Key: strconv.Itoa(i), Value: valueOf(v.Index(i), t, budget)})
		}
	}
	return slog.GroupValue(members...)
}
