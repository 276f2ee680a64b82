package flight_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
)

// textOf returns a text that depends on n alone. A few are longer than a block, or than a table.
func textOf(n int) string {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	return fmt.Sprint(n, strings.Repeat("x", []int{0, 9, 130, 5000, 70_000}[min(r.IntN(4), r.IntN(4), r.IntN(4))+r.IntN(200)/199]))
}

func nodeOf(n int) event.Ref[events.Node] {
	owner := events.InternTenant(events.Tenant{Name: textOf(n % 500), Tier: int32(n % 500)})
	return events.InternNode(events.Node{Owner: owner, Next: events.InternNode(events.Node{Tags: []string{textOf(n)}})})
}

// commitValues commits one of the kinds of event that refer to values.
func commitValues(n int) {
	switch n % 3 {
	case 0:
		var e events.EventRefs
		e.SetPoint(events.Point{X: int32(n)})
		e.SetNode(nodeOf(n))
		e.Commit()
	case 1:
		var e events.EventTexts
		e.SetText(textOf(n))
		e.SetSymbol(textOf(n))
		e.Commit()
	default:
		var e events.EventArrays
		e.SetLongs([]uint64{uint64(n)})
		e.SetTenants([]event.Ref[events.Tenant]{nodeOf(n).OrZero().Owner, {}, nodeOf(n + 1).OrZero().Owner})
		e.Commit()
	}
}

// checkValues returns how many of those events a recording has, each once and with its own values.
func checkValues(t *testing.T, data []byte) int {
	seen := map[string]bool{}
	check := func(id string, isRight bool) {
		if seen[id] || !isRight {
			t.Fatalf("event %.20s is there twice, or has the wrong values", id)
		}
		seen[id] = true
	}
	for _, e := range read[events.EventRefs](t, data) {
		check(fmt.Sprint(e.GetPoint().X), e.GetNode() == nodeOf(int(e.GetPoint().X)))
	}
	for _, e := range read[events.EventTexts](t, data) {
		check(e.GetText(), e.GetSymbol() == e.GetText())
	}
	for _, e := range read[events.EventArrays](t, data) {
		n, got := int(e.GetLongs()[0]), e.GetTenants()
		check(fmt.Sprint(n), got[0] == nodeOf(n).OrZero().Owner && !got[1].HasValue() && got[2] == nodeOf(n+1).OrZero().Owner)
	}
	return len(seen)
}

func TestEventsKeepTheirValuesThroughManyTables(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	const goroutines = 128
	each := tt.Scale(200, 20)
	options := flight.Options{Path: tempPath(t), BufferSize: 256 << 10}
	file, ring := start(t, options), start(t, flight.Options{MaxSize: 512 << 10})
	dumps := make([]bytes.Buffer, 8)
	var wg sync.WaitGroup
	for g := range goroutines {
		wg.Go(func() {
			for i := range each {
				commitValues(g*each + i)
				if g < len(dumps) && i == each/2 {
					if err := ring.Dump(&dumps[g]); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	wg.Wait()
	tt.Check(t, ring.Stop())
	for i := range dumps {
		checkValues(t, dumps[i].Bytes())
	}
	stats := ring.Stats()
	tt.Equal(t, "events in the ring", checkValues(t, dump(t, ring)), goroutines*each-int(stats.Overwritten))
	tt.Check(t, file.Stop())
	tt.Equal(t, "events in the file", checkValues(t, onDisk(options)), goroutines*each)
	if stats.Overwritten == 0 {
		t.Error("the ring held all")
	}
}

func TestLongValuesThatOverflowTheTableAreWrittenOnceInAChunk(t *testing.T) {
	const symbols, commits = 1000, 10_000
	options := flight.Options{Path: tempPath(t), BufferSize: 1 << 20}
	rec := start(t, options)
	var e events.EventTexts
	for i := range commits {
		e.SetSymbol(fmt.Sprintf("%01024d", i%symbols))
		e.Commit()
	}
	tt.Check(t, rec.Stop())
	data := onDisk(options)
	if got := read[events.EventTexts](t, data); len(data) > 2*symbols<<10 || got[commits-1].GetSymbol() != e.GetSymbol() {
		t.Errorf("the file has %d bytes, and its last symbol is %.20s", len(data), got[commits-1].GetSymbol())
	}
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		tt.Contains(t, jdk.Run(t, "jfr", "print", "--events", "Texts", options.Path), "0000999")
	})
}
