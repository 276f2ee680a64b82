package export

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/flight"
)

func summaryText(w io.Writer, q *query.Query) error { return view.Summarize(q, "").WriteText(w) }

func repair(w io.Writer, q *query.Query) error {
	_, err := Repair(w, q)
	return err
}

// repaired returns the path of a repair.
func repaired(t *testing.T, filter *query.Filter, paths ...string) string {
	t.Helper()
	return tt.Write(t, t.TempDir(), "repaired.jfr", ask.Render(t, repair, ask.Open(t, filter, paths...)))
}

func commitFor(tenant string) {
	e := scene.Call("key of "+tenant, time.Millisecond)
	e.SetTenant(events.InternTenant(events.Tenant{Name: tenant}))
	e.Commit()
}

func TestAnExcerptHoldsOnlyWhatWasSelected(t *testing.T) {
	mixed := scene.Record(t, flight.Options{}, func() {
		commitFor("acme")
		commitFor("globex")
		new(events.EventSampled).Commit() // whose stack names this test
	})
	other := scene.Record(t, flight.Options{Labels: map[string]string{"customer": "initech"}}, func() { commitFor("initech") })
	excerpt := repaired(t, ask.Where("tenant.name=acme"), mixed, other)
	for _, secret := range []string{"globex", "initech", t.Name()} {
		if !strings.Contains(string(tt.Concat(t, mixed, other)), secret) || strings.Contains(tt.Read(t, excerpt), secret) {
			t.Errorf("%q is in the excerpt, or not in the whole", secret)
		}
	}
	tt.Contains(t, ask.Render(t, summaryText, ask.Open(t, ask.Only(), excerpt)), "Excerpt ", "Events     1\n", "Lost       none")
	tt.Contains(t, ask.Render(t, view.Report, ask.Open(t, ask.Only(), repaired(t, ask.Only(), excerpt))), "Excerpt: ")
	tt.Equal(t, "an excerpt beside the whole", view.Summarize(ask.Open(t, ask.Only(), excerpt, mixed), "").Excerpt, false)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		tt.Equal(t, "the tenant", jdk.Events(t, excerpt, "--events", "test.Call")[0].Value("tenant.name"), `"acme"`)
	})
}

func TestAnExcerptOfASampleEstimatesAsTheFilterDoes(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() {
		for i := range 9000 {
			commitFor([]string{"acme", "globex", "initech"}[i%3])
		}
	}, "Call#throttle=300/h") // so that a slow machine admits the same events
	want := view.Summarize(ask.Open(t, ask.Where("tenant.name=acme"), path), "")
	got := view.Summarize(ask.Open(t, ask.Only("Call"), repaired(t, ask.Where("tenant.name=acme"), path)), "")
	if got.Estimated != want.Estimated || got.Estimated < 10*got.Events {
		t.Errorf("%d events stand for %d; want %d", got.Events, got.Estimated, want.Estimated)
	}
	tt.Contains(t, ask.Render(t, view.PrintJSON, ask.Open(t, ask.Only("Call"), path)), `"@weight":1,`)
	tt.Contains(t, ask.Render(t, summaryText, ask.Open(t, ask.Only("Call"), path)), "~9,000", "~1ms", "estimated from a sample: throttle 300/h")
	tt.Contains(t, ask.Render(t, view.Report, ask.Open(t, ask.Only("Call"), path)), "~9,000", "estimated from a sample")
}

func TestQuietChunksDoNotRepeatAThrottlesNote(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()}, "Call#throttle=300/s")
	for range 1000 {
		commitFor("acme")
	}
	time.Sleep(400 * time.Millisecond)
	commitFor("acme")  // whose weight carries all refusals
	scene.Dump(t, rec) // which ends the chunk
	notes := func() uint64 {
		return view.Summarize(ask.Open(t, ask.Only("EventsThrottled"), rec.Options().Dir), "").Events
	}
	before := notes()
	scene.Numbers(0, 1)
	tt.Check(t, rec.Stop())
	tt.Equal(t, "notes", []uint64{min(before, 1), notes()}, []uint64{1, before})
}

func TestARepairThatSavesNothingFails(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() { commitFor("acme") })
	tt.Fails(t, repair(io.Discard, ask.Open(t, ask.Where("key=none"), path)), "selects no event")
	tt.Fails(t, repair(io.Discard, ask.Open(t, ask.Where("kye=none"), path)), `did you mean "key"`)
	tt.Fails(t, repair(io.Discard, ask.Open(t, ask.Only(), tt.Write(t, t.TempDir(), "cut.jfr", tt.Read(t, path)[:200]))), "no event could be saved")
}

func TestWhatAKillLostIsUnknownAlsoAfterRepair(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()})
	commitFor("acme")
	killed := scene.Copy(t, rec)
	for _, path := range []string{killed, repaired(t, ask.Only(), killed), repaired(t, ask.Only("Call"), killed)} {
		tt.Contains(t, ask.Render(t, summaryText, ask.Open(t, ask.Only(), path)), "Lost       unknown: ")
		tt.Contains(t, ask.Render(t, view.Report, ask.Open(t, ask.Only(), path)), `<dd class="warning">unknown: `)
	}
	tt.Check(t, rec.Stop())
	tt.Contains(t, ask.Render(t, summaryText, ask.Open(t, ask.Only(), rec.Options().Dir)), "Lost       none")
}
