package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func FuzzRenderers(f *testing.F) {
	for _, path := range tt.Must(filepath.Glob("../fixture/testdata/*.jfr")) {
		f.Add([]byte(tt.Read(f, path)))
	}
	f.Add(tt.Concat(f, "../fixture/testdata/v1.jfr", "../fixture/testdata/v3.jfr")) // of which the first is renamed
	f.Fuzz(func(t *testing.T, data []byte) {
		q, err := query.Open([]string{"-"}, bytes.NewReader(data), ask.Only())
		if err != nil {
			return
		}
		defer q.Close()
		var text, lines, timeline bytes.Buffer
		tt.Check(t, errors.Join(view.PrintText(&text, q), view.Summarize(q, "text").WriteText(&text), view.PrintJSON(&lines, q), view.Report(io.Discard, q), Perfetto(&timeline, q)))
		_, _ = Pprof(io.Discard, q, "ratio"), repair(io.Discard, q) // they must only not panic
		var clean bytes.Buffer
		if _, err := Scrub(&clean, q, ScrubOptions{Fields: []string{"text", "owner.tags"}}); err == nil && q.Err() == nil {
			for _, err := range jfr.Events(&clean) {
				tt.Check(t, err)
			}
		}
		for _, object := range append(slices.Collect(bytes.Lines(lines.Bytes())), timeline.Bytes()) {
			if !json.Valid(object) {
				t.Errorf("this is not JSON: %.500s", object)
			}
		}
		if strings.ContainsAny(text.String()+lines.String(), "\x1b\r\a\u009b\u202e") {
			t.Error("a control character reaches the terminal")
		}
	})
}
