package roundtrip

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/eventgen/eventgen/gen/catalog"
)

// Sensitive fields get these values, which no other field does by chance. One that is narrower than
// 32 bits has no room for a marker, and is checked by reading it back.
const (
	markerText   = "hush-hush"
	markerLong   = 0x5_ec7e_75ec_7e75 // which is also a duration that the JDK reads exactly
	markerInt    = 0x5ec7_e7a5
	markerDouble = 7.310582649173e+21
)

// markerTime is older than the times of other fields, and near enough for the JDK to read it exactly.
var markerTime = time.Unix(0, time.Now().Truncate(24*time.Hour).AddDate(0, -2, 0).UnixNano()+markerInt)

// mark gives a value its marker, and reports whether it has room for one.
func mark(f *catalog.Field, v reflect.Value) bool {
	number := map[catalog.Base]int64{catalog.Long: markerLong, catalog.Int: markerInt}[f.Base]
	switch {
	case f.DurationUnit() > 1 || f.TimeUnit() > 1:
		return false
	case f.TimeUnit() == 1:
		v.Set(reflect.ValueOf(markerTime))
	case f.Base == catalog.Double:
		v.SetFloat(markerDouble)
	case v.Kind() == reflect.Array:
		reflect.Copy(v, reflect.ValueOf([]byte(markerText)))
	case number != 0 && v.CanInt():
		v.SetInt(number)
	case number != 0:
		v.SetUint(uint64(number))
	default:
		return false
	}
	return true
}

// spellings has each marker as a buffer, a file or a log would hold it.
var spellings = func() map[string][]byte {
	text := []byte(markerText[:8])
	all := map[string][]byte{
		"text": text, "hex": []byte(hex.EncodeToString(text)), "base64": []byte(base64.StdEncoding.EncodeToString(text[:6])),
		"double":           binary.BigEndian.AppendUint64(nil, math.Float64bits(markerDouble)),
		"double in memory": binary.NativeEndian.AppendUint64(nil, math.Float64bits(markerDouble)),
		"double as text":   []byte("7.310582649173"),
		"time as text":     []byte(markerTime.UTC().Format("2006-01-02T")),
		"duration as text": []byte(time.Duration(markerLong).String()),
		"long in memory":   binary.NativeEndian.AppendUint64(nil, markerLong),
		"time":             binary.AppendUvarint(nil, uint64(markerTime.UnixNano()))[:8],
		"time in memory":   binary.NativeEndian.AppendUint64(nil, uint64(markerTime.UnixNano())),
		"int in memory":    binary.NativeEndian.AppendUint32(nil, markerInt),
	}
	for name, n := range map[string]uint64{"long": markerLong, "int": markerInt} {
		all[name], all[name+" as text"] = binary.AppendUvarint(nil, n), strconv.AppendUint(nil, n, 10)
	}
	return all
}()

// Markers names the spellings of markers that some bytes hold.
func Markers(data []byte) (found []string) {
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		if bytes.Contains(data, spellings[name]) {
			found = append(found, name)
		}
	}
	return found
}

func checkUnmarked(what string, data []byte) error {
	if found := Markers(data); found != nil {
		return errors.New(what + " holds a sensitive value, as " + found[0])
	}
	return nil
}
