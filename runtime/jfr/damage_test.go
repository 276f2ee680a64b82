package jfr_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

const numbered = 200

// sample returns a file with several flushes, and events of every shape.
func sample(t testing.TB) []byte {
	path := filepath.Join(t.TempDir(), "sample.jfr")
	rec := tt.Must(flight.Start(flight.Options{Path: path}))
	tenant := events.InternTenant(events.Tenant{Name: "acme"})
	for n := range int64(numbered) {
		var e events.EventNumbered
		e.SetN(n)
		if e.Commit(); n%50 != 49 {
			continue
		}
		var a events.EventArrays
		a.SetTexts([]string{"a", "b"})
		a.SetTenants([]event.Ref[events.Tenant]{tenant})
		a.Commit()
		var r events.EventRefs
		r.SetNode(events.InternNode(events.Node{Owner: tenant, Tags: []string{"t"}}))
		r.Commit()
		new(events.EventWork).Commit()
		new(events.EventMaybe).Commit()
		tt.Check(t, rec.Flush())
	}
	tt.Check(t, rec.Stop())
	return tt.Must(os.ReadFile(path))
}

func walk(v jfr.Value, budget *int) {
	if *budget--; *budget < 0 {
		return
	}
	_, _, _, _, _, _ = v.Bool(), v.Int(), v.Float(), v.Duration(), v.Time(), v.Bytes()
	for _, inner := range v.Fields() {
		walk(inner, budget)
	}
	for inner := range v.Elements() {
		walk(inner, budget)
	}
}

// readAll decodes everything, and returns the number of Numbered events and the damage.
func readAll(data []byte) (n int, damage error) {
	for e, err := range jfr.Events(bytes.NewReader(data)) {
		if err != nil {
			damage = errors.Join(damage, err)
			continue
		}
		if e.Type.Name == "test.Numbered" {
			n++
		}
		walk(e.Value(), new(200))
		e.Interval()
		e.Field("stackTrace").Frames()
	}
	return n, damage
}

func repair(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	for c, err := range jfr.Chunks(bytes.NewReader(data)) {
		if err == nil {
			tt.Check(t, c.Repair(&out, nil))
		}
	}
	return out.Bytes()
}

func TestACutFileGivesWhatCameBeforeAndTheOffset(t *testing.T) {
	data, before := sample(t), 0
	for length := 1; length < len(data); length += tt.Scale(13, 401) {
		n, damage := readAll(data[:length])
		if cut, ok := errors.AsType[*jfr.Error](damage); !ok || cut.Offset > int64(length) || n < before {
			t.Fatalf("at length %d: %d events after %d, and %v", length, n, before, damage)
		}
		if repaired := repair(t, data[:length]); n > 0 {
			if again, damage := readAll(repaired); again != n || damage != nil {
				t.Fatalf("at length %d: repair kept %d of %d events, with %v", length, again, n, damage)
			}
		}
		before = n
	}
	if before < numbered*3/4 {
		t.Errorf("nearly the whole file gives only %d events", before)
	}
}

func TestTheJDKReadsRepairedFiles(t *testing.T) {
	tt.PlainOnly(t)
	data := sample(t)
	r := rand.New(rand.NewPCG(1, 1))
	var joined []byte
	for range 40 {
		joined = append(joined, repair(t, data[:len(data)-r.IntN(4000)])...)
	}
	path := tt.Write(t, t.TempDir(), "repaired.jfr", string(joined))
	want, _ := readAll(joined)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		tt.Equal(t, "events", len(jdk.Events(t, path, "--events", "Numbered")), want)
		jdk.Run(t, "jfr", "print", "--events", "Work", path)
	})
}

func TestReadingGoesOnAfterDamage(t *testing.T) {
	data := sample(t)
	for name, input := range map[string][]byte{
		"garbage between files": slices.Concat(data, []byte("not a chunk at all"), data),
		"a cut file between":    slices.Concat(data, data[:100], data),
	} {
		if n, damage := readAll(input); n != 2*numbered || damage == nil {
			t.Errorf("%s: %d events, and %v", name, n, damage)
		}
	}
}

func TestWhatIsNotARecordingIsNamed(t *testing.T) {
	for input, want := range map[string]string{"": "empty", "<Metadata/>": `begins with "<Metadat"`, "\x1f\x8b\x08": "gzip", "FLR\x00\x00\x01\x00\x00": "version 1"} {
		_, damage := readAll([]byte(input))
		if tt.Fails(t, damage, "offset 0", want); !errors.Is(damage, jfr.ErrNotJFR) {
			t.Errorf("%q gives %v", input, damage)
		}
	}
}

func TestAHeadersClaimCostsNoMemory(t *testing.T) {
	data := sample(t)
	binary.BigEndian.PutUint64(data[8:], jfr.MaxChunkSize)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	n, damage := readAll(data)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; n != numbered || damage == nil || used > 16<<20 {
		t.Errorf("%d events and %v, with %d bytes allocated", n, damage, used)
	}
}

func checkAnyInput(t *testing.T, data []byte) {
	n, _ := readAll(data)
	if repaired := repair(t, data); len(repaired) > 0 {
		if again, damage := readAll(repaired); again != n || damage != nil {
			t.Fatalf("repair kept %d of %d events, with %v", again, n, damage)
		}
	}
	for e, err := range flight.Read[events.EventRefs](bytes.NewReader(data)) {
		if err != nil && e != (events.EventRefs{}) {
			t.Fatalf("an event comes with the error %v", err)
		}
	}
	var verdicts []bool
	for c, err := range jfr.Chunks(bytes.NewReader(data)) {
		if verdicts = append(verdicts, err == nil && c.IsWhole()); err == nil {
			checkEventsOf(t, c)
			for e := range c.EventsOf(func(*jfr.Type) bool { return true }) {
				if part, ok := e.TracePart(); ok && part.Offset+int64(len(part.Data)) > part.Size {
					t.Fatalf("a part of the trace ends beyond its %d bytes", part.Size)
				}
			}
		}
	}
	if isWhole := jfr.IsWholeChunk(slices.Clip(data)); isWhole != slices.Equal(verdicts, []bool{true}) {
		t.Fatalf("IsWholeChunk gives %v, and for the chunks IsWhole gives %v", isWhole, verdicts)
	}
}

// checkEventsOf holds the quick way to some events to the way past all. After damage the two may part.
func checkEventsOf(t *testing.T, c *jfr.Chunk) {
	wanted := func(of *jfr.Type) bool { return of.Name != "test.Numbered" }
	var all []jfr.Event
	for e, err := range c.Events() {
		if err == nil && wanted(e.Type) {
			all = append(all, e)
		}
	}
	if quick := slices.Collect(c.EventsOf(wanted)); c.IsWhole() && !slices.Equal(quick, all) {
		t.Fatalf("EventsOf gives %d events, and Events %d", len(quick), len(all))
	}
}

func TestRepairMendsTheSizeOfTheMetadata(t *testing.T) {
	data := repair(t, sample(t))
	sizeAt := binary.BigEndian.Uint64(data[24:])
	data[sizeAt+3] = 0x7f
	n, damage := readAll(repair(t, data))
	tt.Check(t, damage)
	tt.Equal(t, "events", n, numbered)
}

func TestRandomDamage(t *testing.T) {
	data, r := sample(t), rand.New(rand.NewPCG(2, 2))
	for range tt.Scale(800, 50) {
		damaged := slices.Clone(data)
		for range 1 + r.IntN(4) {
			// Most of the file is text in its metadata, so favour the rest.
			at := []int{r.IntN(68), len(data) - 1 - r.IntN(6000), r.IntN(len(data))}[r.IntN(3)]
			damaged[at] = []byte{0, 1, 0x7f, 0x80, 0xff, byte(r.Uint32())}[r.IntN(6)]
		}
		checkAnyInput(t, damaged)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(checkAnyInput)
}
