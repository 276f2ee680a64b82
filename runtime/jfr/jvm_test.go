package jfr_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sort"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func TestReadsWhatRealJVMsRecord(t *testing.T) {
	tt.PlainOnly(t)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		path := jdk.Record(t)
		if events := jdk.Agrees(t, path); events < 1000 {
			t.Errorf("the JVM recorded only %d events", events)
		}

		repaired := tt.Must(os.Create(filepath.Join(t.TempDir(), "repaired.jfr")))
		defer repaired.Close()
		file := tt.Must(os.Open(path))
		defer file.Close()
		for c, err := range jfr.Chunks(file) {
			tt.Check(t, err)
			tt.Check(t, c.Repair(repaired, func(e jfr.Event) bool { return e.Type.Name == "demo.Mixed" }))
		}
		if events := jdk.Agrees(t, repaired.Name()); events != 60 {
			t.Errorf("the excerpt has %d events; want 60", events)
		}
	})
}

func TestACutJVMFileGivesEveryEventThatLiesWholeBeforeTheCut(t *testing.T) {
	tt.PlainOnly(t)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		t.Parallel()
		dir := jdk.RecordNumbers(t)
		data := []byte(tt.Read(t, dir, "late.jfr"))
		tt.Equal(t, "events, as the JDK counts", jdk.Counts(t, filepath.Join(dir, "late.jfr"))["demo.Numbered"], 8000)
		read := func(data []byte) (ends []int) {
			seen := make([]bool, 208_000)
			for e, err := range jfr.Events(bytes.NewReader(data)) {
				if err == nil && e.Type.Name == "demo.Numbered" {
					n := e.Field("n").Int()
					if n < 0 || n >= int64(len(seen)) || seen[n] {
						t.Fatalf("event %d comes twice, or was never committed", n)
					}
					seen[n] = true
					ends = append(ends, int(e.Offset())+e.Size())
				}
			}
			return ends
		}
		ends := read(data)
		tt.Equal(t, "events", len(ends), 8000)

		// Before the first metadata ends, nothing in the file says what its bytes mean.
		described := sort.Search(len(data), func(length int) bool { return len(read(data[:length])) > 0 })
		if described > max(ends[0], int(binary.BigEndian.Uint64(data[24:]))+150_000) {
			t.Fatalf("the first event needs %d bytes", described)
		}
		r := rand.New(rand.NewPCG(1, 1))
		var repaired []byte
		total := 0
		for try := range 200 {
			length := len(data) - 1 - min(try, 1)*r.IntN(len(data)-described)
			whole := sort.SearchInts(ends, length+1)
			if got := len(read(data[:length])); got != whole {
				t.Errorf("%d of %d bytes give %d events, and %d lie whole in them", length, len(data), got, whole)
			}
			if try%50 == 0 {
				repaired, total = append(repaired, repair(t, data[:length])...), total+whole
			}
		}
		tt.Equal(t, "events after repair", len(jdk.Events(t, tt.Write(t, t.TempDir(), "repaired.jfr", string(repaired)), "--events", "Numbered", "--stack-depth", "0")), total)

		var killed []byte
		for _, path := range tt.Must(filepath.Glob(filepath.Join(dir, "repository", "*", "*.jfr"))) {
			killed = append(killed, tt.Read(t, path)...)
		}
		saved := len(read(killed))
		if saved < 100_000 {
			t.Errorf("only %d events are read from a JVM that was killed in a burst", saved)
		}
		tt.Equal(t, "events of the killed JVM", jdk.Counts(t, tt.Write(t, t.TempDir(), "killed.jfr", string(repair(t, killed))))["demo.Numbered"], saved)
	})
}
