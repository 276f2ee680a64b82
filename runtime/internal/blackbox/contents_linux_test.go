package blackbox_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/registry"
)

func TestLabelsSettingsValuesAndRetainedTypesSurvive(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, place string) {
		o.Name, o.Labels = "shop", map[string]string{"pod": "a"}
		defer events.RegisterNodeSerializer(func(s *event.Serializer[events.Node]) {
			s.Write(1, events.Node{Owner: events.InternTenant(events.Tenant{Name: "first"})})
			s.Write(2, events.Node{Next: events.KeyedNode(1)})
		}, event.EveryChunk)()
		rec := scene.Start(t, o, "Refs#retain=true")
		commit := func(key uint64) {
			var e events.EventRefs
			e.SetNode(events.KeyedNode(key))
			e.Commit()
		}
		commit(1)
		tt.Check(t, rec.Flush())
		tt.Check(t, rec.Configure(tt.Must(flight.ParseSettings("Call#threshold=7ms"))))
		const flood = 100_000
		scene.Numbers(0, flood)
		commit(2)
		commit(3)
		var huge events.EventTexts
		huge.SetText(strings.Repeat("x", 17<<20))
		huge.Commit()
		scene.Crash(t, rec)
		files := tt.Must(flight.Recover(place))

		var owners []string
		for _, e := range eventsAt(t, place, "test.Refs") {
			owners = append(owners, e.Field("node").Field("owner").Field("name").Text()+"/"+e.Field("node").Field("next").Field("owner").Field("name").Text())
		}
		tt.Equal(t, "keyed values", owners, []string{"first/", "/first", "/"})
		summary := ask.Open(t, ask.Only(), place).Summarize("")
		tt.Equal(t, "facts", fmt.Sprint(summary.Lost, summary.Unknown, summary.Gaps, summary.Limits["test.Call"].Thresholds), "map[event too large:1] [] [] [7 ms]")
		tt.Equal(t, "who crashed", summary.Crashes[0].Recording.Name+summary.Crashes[0].Recording.Labels["pod"], "shopa")
		if numbers := eventsAt(t, place, "test.Numbered"); o.CrashDir == "" {
			checkNumbers(t, place, 0, flood)
		} else if len(numbers) < flood/5 || summary.CompleteFrom == 0 {
			t.Errorf("the ring has %d events, complete from %d", len(numbers), summary.CompleteFrom)
		}
		if o.CrashDir != "" {
			tt.PlainOnly(t)
			tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
				tt.Equal(t, "retained events", len(jdk.Events(t, files[0], "--events", "test.Refs")), 3)
			})
		}
	})
}

func TestACatalogThatRegistersAfterStart(t *testing.T) {
	o := ring(t)
	rec := scene.Start(t, o)
	name := fmt.Sprint("late.Event", time.Now().UnixNano())
	late := &registry.Event{Schema: registry.Schema{
		Name: name, Layout: "l", Fields: []registry.FieldSchema{{Name: "n", Type: "long"}}, Settings: []registry.Setting{{Name: "enabled", Default: "true"}},
	}}
	registry.Register(&registry.Catalog{Events: []*registry.Event{late}})
	late.Commit(new(registry.State), 0, nil, func(r buffer.Record) { r.Long(int64(7)) })
	scene.Crash(t, rec)
	tt.Must(flight.Recover(o.CrashDir))
	tt.Equal(t, "the field", eventsAt(t, o.CrashDir, name)[0].Field("n").Int(), 7)
}

// A stuckWriter takes nothing until it is released.
type stuckWriter struct{ entered, released chan struct{} }

func (w stuckWriter) Write([]byte) (int, error) {
	close(w.entered)
	<-w.released
	return 0, os.ErrClosed
}

func TestWhatARingTakesDuringASlowDumpSurvives(t *testing.T) {
	o := ring(t)
	o.ChunkSize = 4 << 10
	rec, w := scene.Start(t, o), stuckWriter{make(chan struct{}), make(chan struct{})}
	scene.Numbers(-100_000, 0)
	buffer, done := filesIn(o.BufferDir)[0], make(chan error)
	before := spaceOf(buffer)
	go func() { done <- rec.Dump(w) }()
	<-w.entered
	scene.Numbers(0, 20_000)
	during, left := spaceOf(buffer), scene.Freeze(t, rec)
	close(w.released)
	tt.Fails(t, <-done)
	scene.Numbers(0, 100_000)
	if after := spaceOf(buffer); during < before+500<<10 || after > before+200<<10 {
		t.Errorf("the buffer takes %d bytes before the dump, %d during it and %d after", before, during, after)
	}
	tt.Check(t, rec.Stop())
	left.Restore(t)
	tt.Must(flight.Recover(o.CrashDir))
	tt.Equal(t, "the last events", ask.Open(t, ask.Where("n>=0"), o.CrashDir).Summarize("").Total.Count, 20_000)
}

func TestACrashFileBesideEarlierDumpsCountsEachEventOnce(t *testing.T) {
	o := ring(t)
	rec := scene.Start(t, o)
	scene.Numbers(0, 100)
	dump := scene.Dump(t, rec)
	scene.Numbers(100, 200)
	scene.Crash(t, rec)
	tt.Must(flight.Recover(o.CrashDir))
	tt.Equal(t, "events", ask.Open(t, ask.Only("Numbered"), dump, o.CrashDir).Summarize("").Total.Count, 200)
}

func TestNoSecretLiesInSharedMemoryUnlessItIsShown(t *testing.T) {
	for form, shows := range map[flight.Disclosure]bool{flight.Omit: false, flight.Hash: false, flight.Show: true} {
		o := ring(t)
		o.Sensitive, o.HashKey = form, []byte("secret-key")
		remove := events.RegisterUserSerializer(func(s *event.Serializer[events.User]) { s.Write(1, events.User{Email: "secret-keyed"}) }, event.EveryChunk)
		rec := scene.Start(t, o)
		var job events.EventJob
		job.SetEmail("secret-field")
		job.Begin()
		var batch events.EventBatch
		batch.SetUser(events.InternUser(events.User{Email: "secret-pooled", Boss: events.KeyedUser(1)}))
		batch.Begin()
		tt.Check(t, rec.Flush())
		buffer := tt.Read(t, scene.Crash(t, rec))
		recovered := tt.Read(t, tt.Must(flight.Recover(o.CrashDir))[0])
		for _, secret := range []string{"secret-field", "secret-pooled", "secret-keyed"} {
			tt.Equal(t, fmt.Sprint(secret, " under ", form), []bool{strings.Contains(buffer, secret), strings.Contains(recovered, secret)}, []bool{shows, shows})
		}
		tt.Equal(t, "the key is there", strings.Contains(strings.ReplaceAll(buffer, "secret-keyed", ""), "secret-key"), false)
		job.Close()
		batch.Close()
		remove()
	}
}

func TestAThrottlesRefusalsCountUpToTheCrash(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, place string) {
		rec := scene.Start(t, o, "Numbered#throttle=10/h")
		scene.Numbers(0, 1000)
		tt.Check(t, rec.Flush())
		scene.Numbers(1000, 5000)
		scene.Crash(t, rec)
		tt.Must(flight.Recover(place))
		summary := ask.Open(t, ask.Only("Numbered"), place).Summarize("")
		refused := 5000 - summary.Total.Count
		tt.Equal(t, "estimated, refused, and refused by Stats", []uint64{summary.Total.Weight, summary.Limits["test.Numbered"].Refused, rec.Stats().Throttled}, []uint64{5000, refused, refused})
	})
}
