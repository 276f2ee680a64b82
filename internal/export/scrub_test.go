package export

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// scrubbed returns the path of a copy, and what was done.
func scrubbed(t *testing.T, options ScrubOptions, filter *query.Filter, paths ...string) (path string, done Scrubbed) {
	t.Helper()
	return tt.Write(t, t.TempDir(), "scrubbed.jfr", ask.Render(t, func(w io.Writer, q *query.Query) (err error) {
		done, err = Scrub(w, q, options)
		return err
	}, ask.Open(t, filter, paths...))), done
}

func checkGone(t *testing.T, original, scrubbed string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if !strings.Contains(tt.Read(t, original), secret) || strings.Contains(tt.Read(t, scrubbed), secret) {
			t.Errorf("%q is in the copy, or not in the original", secret)
		}
	}
}

func commitSecrets() {
	user := events.InternUser(events.User{Tier: 3, Email: "pooled-secret", Boss: events.InternUser(events.User{Email: "nested-secret"})})
	var login events.EventLogin
	login.SetSite("shop")
	login.SetEmail(strings.Repeat("long-secret ", 20))
	login.SetAlias("symbol-secret")
	login.SetPin(1234)
	login.SetTokens([]string{"array-secret"})
	login.SetHome(events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: "referred-secret"})}))
	login.SetUser(user)
	login.Commit()
	var meeting events.EventMeeting
	meeting.SetHost(events.User{Tier: 5, Email: "inline-secret"})
	meeting.SetGuests([]event.Ref[events.User]{user, {}})
	meeting.Commit()
}

func printed(t *testing.T, filter *query.Filter, paths ...string) string {
	t.Helper()
	return ask.Render(t, view.PrintJSON, ask.Open(t, filter, paths...))
}

func TestAScrubbedCopyReadsAsIfItHadBeenWithheld(t *testing.T) {
	var shown, hashed string
	withheld := scene.Record(t, flight.Options{}, func() {
		hashed = scene.Record(t, flight.Options{Sensitive: flight.Hash}, func() {
			shown = scene.Record(t, flight.Options{Sensitive: flight.Show}, commitSecrets)
		})
	})
	want := printed(t, ask.Only(), withheld)
	tt.Contains(t, want, `"site":"shop","email":"@withheld"`, `"host":{"tier":5,"email":"@withheld"`)
	for _, path := range []string{shown, hashed, withheld} {
		clean, done := scrubbed(t, ScrubOptions{}, ask.Only(), path)
		tt.Equal(t, "events", printed(t, ask.Only(), clean), want)
		tt.Equal(t, "fields that were removed", len(done.Fields), map[string]int{shown: 15, hashed: 10}[path])
		tt.Equal(t, "a remark on sensitive values", []bool{view.Summarize(ask.Open(t, ask.Only(), path), "").Disclosed, view.Summarize(ask.Open(t, ask.Only(), clean), "").Disclosed}, []bool{path == shown, false})
		if path == shown {
			checkGone(t, shown, clean, "long-secret", "symbol-secret", "array-secret", "referred-secret", "pooled-secret", "nested-secret", "inline-secret")
			tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) { jdk.Agrees(t, clean) })
		}
	}
}

func TestQueriesSayThatAFieldIsWithheldOrHashed(t *testing.T) {
	withheld := scene.Record(t, flight.Options{}, commitSecrets)
	hashed := scene.Record(t, flight.Options{Sensitive: flight.Hash, HashKey: []byte("key")}, commitSecrets)
	for _, c := range [][3]string{
		{withheld, "email=null", "is withheld"}, {withheld, "pin>0", "is withheld"}, {withheld, "home.owner.name!=x", "is withheld"},
		{hashed, "user.email=pooled-secret", "recorded as a hash"}, {hashed, "home.tags=x", "one hash"},
	} {
		q := ask.Open(t, ask.Where(c[1]), c[0])
		tt.Equal(t, "events with "+c[1], q.Summarize("").Total.Count, 0)
		tt.Fails(t, q.Unmatched(), c[2])
	}
	tt.Fails(t, Pprof(io.Discard, ask.Open(t, ask.Only(), withheld), "pin"), "withheld or hashed")
	rows := ask.Open(t, ask.Only("Login"), withheld, hashed).Summarize("pin").Rows
	hash := strings.Replace(*rows[0].Value+*rows[1].Value, "@withheld", "", 1)
	tt.Contains(t, ask.Render(t, view.PrintText, ask.Open(t, ask.Where("pin="+strings.ToUpper(hash)), withheld, hashed)), `hash "`+hash+`"`, "admin        @withheld")
}

func TestScrubRemovesChosenFieldsEventsAndLabels(t *testing.T) {
	path := scene.Record(t, flight.Options{Labels: map[string]string{"host": "host-secret", "zone": "east"}}, func() {
		commitFor("acme")
		commitFor("globex")
		new(events.EventSampled).Commit()
	})
	clean, done := scrubbed(t, ScrubOptions{Fields: []string{"tenant.name", "Call.key", "stackTrace", "@labels.host"}}, ask.Only(), path)
	checkGone(t, path, clean, "acme", "globex", "host-secret", t.Name())
	tt.Contains(t, strings.Join(done.Fields, " "), "@labels.host test.Call.key ", " test.types.Tenant.name")
	tt.Contains(t, printed(t, ask.Only(), clean), `"zone":"east"`, `"tenant":{"name":"@withheld","tier":0}`, `"stackTrace":"@withheld"`)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) { tt.Contains(t, jdk.Run(t, "jfr", "print", clean), "key = N/A") })

	for keep, gone := range map[bool][]string{false: {"acme"}, true: {"globex", t.Name()}} {
		clean, done = scrubbed(t, ScrubOptions{Keep: keep}, ask.Where("tenant.name=acme"), path)
		checkGone(t, path, clean, gone...)
		tt.Equal(t, "events removed and saved", []int{done.Removed, done.Saved}, []int{len(gone), 3 - len(gone)})
	}
	clean, _ = scrubbed(t, ScrubOptions{}, ask.Only("Label"), path)
	checkGone(t, path, clean, "host-secret", "east")
}

func TestAScrubWithASlipWritesNothing(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() { commitFor("acme") })
	for _, c := range []struct {
		field  string
		filter *query.Filter
		want   string
	}{{"kye", ask.Only(), `did you mean "key"`}, {"@labels.pod", ask.Only(), "no field or label"}, {"duration", ask.Only(), "need an event's times"},
		{"Thread.javaThreadId", ask.Only(), "the JDK's tools would fail"}, {"key", ask.Only("Cal"), `"test.Call"`}} {
		var out strings.Builder
		_, err := Scrub(&out, ask.Open(t, c.filter, path), ScrubOptions{Fields: []string{c.field}})
		tt.Fails(t, err, c.want)
		tt.Equal(t, "output", out.String(), "")
	}
}

func TestScrubbedCopiesCountEachEventOnce(t *testing.T) {
	for _, options := range []flight.Options{{}, {Dir: t.TempDir()}} {
		rec, now := scene.Start(t, options, "Call#throttle=1000/s", "Work#retain=true"), time.Now()
		var dumps []string
		for range 2 {
			for range 3000 {
				commitFor("acme")
			}
			var twin events.EventTexts // in each dump, and alike once it is scrubbed
			twin.SetStartTime(now)
			twin.SetText(strings.Repeat("x", len(dumps)))
			twin.Commit()
			new(events.EventWork).Commit()
			dumps = append(dumps, scene.Dump(t, rec))
		}
		tt.Check(t, rec.Stop())
		scrub := func(paths ...string) string {
			path, _ := scrubbed(t, ScrubOptions{Fields: []string{"key", "text"}}, ask.Only(), paths...)
			return path
		}
		both, want := scrub(dumps...), view.Summarize(ask.Open(t, ask.Only("test.*"), dumps...), "")
		for _, paths := range [][]string{{both}, {both, tt.Write(t, t.TempDir(), "copy.jfr", tt.Read(t, both))}, {scrub(dumps[0]), scrub(dumps[1])}, {dumps[0], scrub(dumps[1])}, {scrub(both)}} {
			got := view.Summarize(ask.Open(t, ask.Only("test.*"), paths...), "")
			tt.Equal(t, "recorded and estimated events", []uint64{got.Events, got.Estimated}, []uint64{want.Events, 6004})
		}
	}
}

func TestAScrubKeepsWhatIsKnownOfMissingChunks(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()})
	for _, tenant := range []string{"gone", "acme", "globex", "acme"} {
		commitFor(tenant)
		scene.Dump(t, rec) // which ends the chunk
	}
	tt.Check(t, rec.Stop())
	rest := tt.Must(filepath.Glob(filepath.Join(rec.Options().Dir, "*.jfr")))[1:]
	clean, _ := scrubbed(t, ScrubOptions{}, ask.Where("tenant.name=globex"), rest...)
	tt.Contains(t, ask.Render(t, summaryText, ask.Open(t, ask.Only(), clean)), "Complete   from ")
	// What an excerpt lacks is no gap.
	clean, _ = scrubbed(t, ScrubOptions{}, ask.Only("Work"), repaired(t, ask.Where("tenant.name=acme"), clean))
	if s := view.Summarize(ask.Open(t, ask.Only(), clean), ""); s.Gaps != nil || s.CompleteFrom != "" {
		t.Errorf("a scrubbed excerpt has the gaps %q, and is complete from %q", s.Gaps, s.CompleteFrom)
	}
}

func TestScrubTakesAJVMsRecording(t *testing.T) {
	tt.PlainOnly(t)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		path := jdk.Record(t)
		clean, _ := scrubbed(t, ScrubOptions{Fields: []string{"Mixed.text", "Mixed.wait", "jvmArguments", "Mixed.stackTrace"}}, ask.Only("InitialSystemProperty", "ActiveRecording"), path)
		checkGone(t, path, clean, "java.vm.specification.vendor", "-XX:StartFlightRecording")
		tt.Equal(t, "the pooled string is left", strings.Contains(strings.ReplaceAll(tt.Read(t, clean), "\x00", ""), "long enough for the pool"), false)
		tt.Contains(t, tt.Read(t, path), "long enough for the pool")
		want := jdk.Counts(t, path)
		delete(want, "jdk.InitialSystemProperty")
		delete(want, "jdk.ActiveRecording")
		tt.Equal(t, "counts", jdk.Counts(t, clean), want)
		tt.Contains(t, jdk.Run(t, "jfr", "print", "--events", "Mixed,JVMInformation", clean), "wait = N/A", "jvmArguments = N/A", "letter = a")

		nameless, done := scrubbed(t, ScrubOptions{Fields: strings.Fields("Thread.javaName Thread.osName ThreadGroup.name Class.name Method.name ClassLoader.name")}, ask.Only(), path)
		tt.Equal(t, "events saved", uint64(done.Saved), ask.Open(t, ask.Only(), nameless).Summarize("").Total.Count)
		tt.Contains(t, printed(t, ask.Only("Mixed"), nameless), `"name":"@withheld"`)
		tt.Contains(t, jdk.Run(t, "jfr", "print", nameless), "demo.Mixed")
		if jdk.Version >= 21 {
			jdk.Run(t, "jfr", "view", "thread-allocation", nameless)
		}

		others := ask.Only(slices.DeleteFunc(slices.Collect(maps.Keys(want)), func(name string) bool { return name == "demo.Mixed" || name == "jdk.JVMInformation" })...)
		tt.Equal(t, "the other events", printed(t, others, clean), printed(t, others, path))
	})
}

func TestADamagedSizeCarriesNoSecretIntoTheCopy(t *testing.T) {
	data := []byte(tt.Read(t, scene.Record(t, flight.Options{Sensitive: flight.Show}, func() {
		scene.Numbers(0, 1)
		var login events.EventLogin
		login.SetEmail("swallowed")
		login.Commit()
	})))
	sizes, first := 0, int64(0)
	for c, err := range jfr.Chunks(bytes.NewReader(data)) {
		tt.Check(t, err)
		for e := range c.EventsOf(func(t *jfr.Type) bool { return t.Name == "test.Numbered" || t.Name == "test.Login" }) {
			sizes, first = sizes+e.Size(), cmp.Or(first, e.Offset())
		}
	}
	data[first] = byte(sizes) // so that the first event takes in the second
	damaged := tt.Write(t, t.TempDir(), "damaged.jfr", string(data))
	path, done := scrubbed(t, ScrubOptions{}, ask.Only(), damaged)
	tt.Equal(t, "events", done.Saved, 1)
	checkGone(t, damaged, path, "swallowed")
}

func TestScrubbingAnEventReachesItsTwins(t *testing.T) {
	var open, abandoned events.EventJob
	defer open.Close()
	path := scene.Record(t, flight.Options{}, func() {
		open.SetName("open-secret")
		open.Begin()
		abandoned.SetName("abandoned-secret")
		abandoned.Begin()
		abandoned.Close()
	})
	withoutField, _ := scrubbed(t, ScrubOptions{Fields: []string{"Job.name"}}, ask.Only(), path)
	checkGone(t, path, withoutField, "open-secret", "abandoned-secret")
	withoutEvent, _ := scrubbed(t, ScrubOptions{}, ask.Only("Job"), path)
	checkGone(t, path, withoutEvent, "open-secret", "abandoned-secret")
}
