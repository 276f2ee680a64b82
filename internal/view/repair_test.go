package view

import (
	"io"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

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
	excerpt := repaired(t, where("tenant.name=acme"), mixed, other)
	for _, secret := range []string{"globex", "initech", t.Name()} {
		if !strings.Contains(string(tt.Concat(t, mixed, other)), secret) || strings.Contains(tt.Read(t, excerpt), secret) {
			t.Errorf("%q is in the excerpt, or not in the whole", secret)
		}
	}
	tt.Contains(t, render(t, summaryText, open(t, only(), excerpt)), "Excerpt ", "Events     1\n", "Lost       none")
	tt.Contains(t, render(t, Report, open(t, only(), repaired(t, only(), excerpt))), "Excerpt: ")
	tt.Equal(t, "an excerpt beside the whole", Summarize(open(t, only(), excerpt, mixed), "").Excerpt, false)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		tt.Equal(t, "the tenant", jdk.Events(t, excerpt, "--events", "test.Call")[0].Value("tenant.name"), `"acme"`)
	})
}

func TestAnExcerptOfASampleEstimatesAsTheFilterDoes(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() {
		for i := range 9000 {
			commitFor([]string{"acme", "globex", "initech"}[i%3])
		}
	}, "Call#throttle=300/s")
	want := Summarize(open(t, where("tenant.name=acme"), path), "")
	got := Summarize(open(t, only("Call"), repaired(t, where("tenant.name=acme"), path)), "")
	if got.Estimated != want.Estimated || got.Estimated < 10*got.Events {
		t.Errorf("%d events stand for %d; want %d", got.Events, got.Estimated, want.Estimated)
	}
	tt.Contains(t, render(t, PrintJSON, open(t, only("Call"), path)), `"@weight":1,`)
	tt.Contains(t, render(t, summaryText, open(t, only("Call"), path)), "~9,000", "~1ms", "estimated from a sample: throttle 300/s")
	tt.Contains(t, render(t, Report, open(t, only("Call"), path)), "~9,000", "estimated from a sample")
}

func TestQuietChunksDoNotRepeatAThrottlesNote(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()}, "Call#throttle=300/s")
	for range 1000 {
		commitFor("acme")
	}
	time.Sleep(400 * time.Millisecond)
	commitFor("acme")  // whose weight carries all refusals
	scene.Dump(t, rec) // which ends the chunk
	notes := func() uint64 { return Summarize(open(t, only("EventsThrottled"), rec.Options().Dir), "").Events }
	before := notes()
	scene.Numbers(0, 1)
	tt.Check(t, rec.Stop())
	tt.Equal(t, "notes", []uint64{min(before, 1), notes()}, []uint64{1, before})
}

func TestARepairThatSavesNothingFails(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() { commitFor("acme") })
	tt.Fails(t, repair(io.Discard, open(t, where("key=none"), path)), "selects no event")
	tt.Fails(t, repair(io.Discard, open(t, where("kye=none"), path)), `did you mean "key"`)
	tt.Fails(t, repair(io.Discard, open(t, only(), tt.Write(t, t.TempDir(), "cut.jfr", tt.Read(t, path)[:200]))), "no event could be saved")
}

func TestWhatAKillLostIsUnknownAlsoAfterRepair(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()})
	commitFor("acme")
	killed := scene.Copy(t, rec)
	for _, path := range []string{killed, repaired(t, only(), killed), repaired(t, only("Call"), killed)} {
		tt.Contains(t, render(t, summaryText, open(t, only(), path)), "Lost       unknown: ")
		tt.Contains(t, render(t, Report, open(t, only(), path)), `<dd class="warning">unknown: `)
	}
	tt.Check(t, rec.Stop())
	tt.Contains(t, render(t, summaryText, open(t, only(), rec.Options().Dir)), "Lost       none")
}
