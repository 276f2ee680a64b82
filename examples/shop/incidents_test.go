package main

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

func TestRebuiltEachIncidentIsFoundInItsRecording(t *testing.T) {
	tt.Rebuilds(t)
	shop, eventgen, dir := tt.Build(t, "./examples/shop"), tt.Build(t, "./cmd/eventgen"), t.TempDir()
	t.Setenv("GOMAXPROCS", "2")
	for name, want := range map[string][]string{
		"lock":       {"lock", "waited for a lock in main.(*shop).reserve", "held by main.syncInventory", "an HTTP response"},
		"pool":       {"channel", "a connection from the database's pool", "held by main.exportBatch"},
		"downstream": {"channel", "an HTTP response", "main.checkFraud", "http.ClientRequest"},
		"alloc":      {"gc runnable running", "collector", "main.recommend"}, // whose limiter may step in, and spare the request its work
		"cpu":        {"running", "it ran in main.findBestDiscount"},
		"goroutines": {"runnable", "waited for a processor, while main.renderThumbnails"},
	} {
		tt.Run(t, dir, shop, "-incident", name, "-record", "path="+name+".jfr")
		var x struct {
			Summary string
			Parts   []struct{ State string }
		}
		tt.Check(t, json.Unmarshal([]byte(tt.Run(t, dir, eventgen, "explain", "--top", "1", "--json", name+".jfr")), &x))
		tt.Contains(t, x.Summary, append(want[1:], `http.Request "GET /checkout" `)...)
		if !slices.Contains(strings.Fields(want[0]), x.Parts[0].State) {
			t.Errorf("%s: the longest part is %s", name, x.Parts[0].State)
		}
	}

	samplesOf := func(filter ...string) (all, hot int) {
		data := tt.Run(t, dir, eventgen, append([]string{"export", "--format", "pprof", "--cpu", "--out", "-", "goroutines.jfr", "cpu.jfr"}, filter...)...)
		for _, s := range tt.Must(profile.ParseData([]byte(data))).Sample {
			if all += int(s.Value[0]); s.Location[0].Line[0].Function.Name == "main.renderThumbnails" {
				hot += int(s.Value[0])
			}
		}
		return all, hot
	}
	all, beside := samplesOf()
	inside, besideInside := samplesOf("--events", "http.Request")
	if beside < 20 || inside < 20 || besideInside > 0 || inside+beside > all {
		t.Errorf("of %d samples, %d are beside requests; of %d inside them, %d", all, beside, inside, besideInside)
	}
	tt.Run(t, dir, eventgen, "export", "--format", "jfr", "--out", "samples.jfr", "goroutines.jfr", "cpu.jfr")
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		path := filepath.Join(dir, "samples.jfr")
		tt.Equal(t, "samples", jdk.Counts(t, path)["jdk.ExecutionSample"], all)
		tt.Equal(t, "those beside requests", strings.Count(jdk.Run(t, "jfr", "print", "--events", "jdk.ExecutionSample", "--stack-depth", "1", path), "main.renderThumbnails"), beside)
	})
}
