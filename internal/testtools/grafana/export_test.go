package grafana_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/grafana/jfr-parser/parser"
	"github.com/grafana/jfr-parser/parser/types/def"

	"github.com/eventgen/eventgen/internal/export"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/grafana"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

func spin() {
	for began := time.Now(); time.Since(began) < 300*time.Millisecond; {
		continue
	}
}

func TestExportedCPUSamplesHaveTheirStacks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.jfr")
	rec := tt.Must(flight.Start(flight.Options{Path: path}))
	defer tt.Must(goruntime.Trace(rec, goruntime.TraceOptions{CPU: true}))()
	spin()
	tt.Check(t, rec.Stop())
	found := map[string]bool{}
	grafana.Parse(t, []byte(ask.Render(t, export.JFR, ask.Open(t, ask.Only(), path))), func(p *parser.Parser, id def.TypeID) {
		if id == p.TypeMap.T_EXECUTION_SAMPLE {
			for _, f := range p.GetStacktrace(p.ExecutionSample.StackTrace).Frames {
				found[p.GetSymbolString(p.GetMethod(f.Method).Name)+" "+p.GetThreadState(p.ExecutionSample.State).Name] = true
			}
		}
	})
	tt.Equal(t, "a sample in spin", found["spin STATE_DEFAULT"], true)
}
