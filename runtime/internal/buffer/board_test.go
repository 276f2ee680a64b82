package buffer

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

func TestAReaderOfTheBoardGetsNoTornRecord(t *testing.T) {
	b, err := NewBoard(nil)
	if err != nil {
		t.Fatal(err)
	}
	shape := Shapes{}.With(Shape{HasDuration: true, Layout: "l"}).Of(InFlightBit)
	var stop atomic.Bool
	defer stop.Store(true)
	go func() {
		for n := int64(1); !stop.Load(); n++ {
			p := sys.Pin()
			ticket := TakeTicket(p)
			b.Open(ticket, shape, n, n, 1).Long(n)
			b.Publish(ticket, shape.Size)
			sys.Unpin(p)
			p = sys.Pin()
			b.Clear(ticket)
			ticket.HandBack(p)
			sys.Unpin(p)
		}
	}()
	for began := time.Now(); time.Since(began) < 200*time.Millisecond; {
		for w := range b.Work {
			if field := Get[int64](w.at(shape.RestAt)); w.Start() != w.Began() || w.Start() != field {
				t.Fatalf("a record has the start %d, the clock %d and the field %d", w.Start(), w.Began(), field)
			}
		}
	}
}
