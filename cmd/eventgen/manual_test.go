package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/gen"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

func manual(t *testing.T) (text string) {
	for _, path := range tt.Must(filepath.Glob(filepath.Join(tt.Root(), "docs", "*.md"))) {
		text += tt.Read(t, path)
	}
	return text
}

func TestTheManualsSnippetsCompileAndItsTestPasses(t *testing.T) {
	tt.PlainOnly(t)
	source := "package manual\n"
	for path := range strings.FieldsSeq(`context database/sql flag io log log/slog net/http os sync sync/atomic testing time @examples/shop/events @instrument/httpevents @instrument/slogevents @instrument/sqlevents @gen @generated @scratch/gc
		#control #event #eventslog #flight #flighttest #goruntime #jfr #perfdata #verbose`) {
		source += `import "` + strings.NewReplacer("@", tt.Module+"/", "#", tt.Module+"/runtime/").Replace(path) + "\"\n"
	}
	dir := tt.NewModule(t)
	for _, text := range blocks(manual(t), "xml") {
		if !strings.HasPrefix(text, "<Metadata") {
			text = "<Metadata>" + text + "</Metadata>"
		}
		output, err := gen.Generate(gen.Config{Catalog: tt.Write(t, dir, "metadata.xml", text), Out: filepath.Join(dir, "gc")})
		if tt.Check(t, err); strings.Contains(text, "<Verbose") {
			tt.Check(t, output.Write())
		}
	}
	tt.Write(t, dir, "manual_test.go", source+strings.Join(blocks(manual(t), "go"), "\n"))
	tt.Contains(t, tt.Run(t, dir, "go", "test", "-v"), "--- PASS: TestQueryIsRecorded")
}

func TestTheManualsSettingsLoad(t *testing.T) {
	settings, err := flight.LoadSettings(tt.Write(t, t.TempDir(), "a.jfc", blocks(manual(t), "jfc")[0]))
	tt.Check(t, err)
	tt.Equal(t, "settings", settings.String(), "shop.Query#threshold=50 ms")
}

func TestTheManualsCommandsRun(t *testing.T) {
	tt.PlainOnly(t)
	tt.Need(t, "jq")
	tt.Need(t, "duckdb")
	dir := t.TempDir()
	tt.Run(t, dir, tt.Build(t, "./examples/shop"))
	out := shell(t, dir, strings.Join(blocks(manual(t), "sh"), "")) // TestMain has put eventgen in PATH
	for what, pattern := range map[string]string{
		"pprof": `100% +\S+ +100% +main.\(\*shop\).count\n`, "jq": `"ms": \d+(\.\d+)?,\n  "traceId": "[0-9a-f]{32}"`, "DuckDB": `/products +│ +172 `,
	} {
		if !regexp.MustCompile(pattern).MatchString(out) {
			t.Errorf("%s does not show %s in\n%s", what, pattern, out[max(0, len(out)-3000):])
		}
	}
	tt.Equal(t, "spans in the timeline", shell(t, dir, `jq '[.traceEvents[] | select(.name == "shop.Request")] | length' trace.json`), "400\n")
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(tt.Must(filepath.Glob(filepath.Join(tt.Root(), "docs", "*.md"))), filepath.Join(tt.Root(), "README.md")) {
		for _, link := range regexp.MustCompile(`\]\(([^)#]*[./A-Z][^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(tt.Read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), link[1])
			if _, err := os.Stat(target); err != nil {
				t.Error(page, err)
			} else if link[2] != "" {
				tt.Contains(t, strings.ReplaceAll(strings.ToLower(tt.Read(t, target)), " ", "-"), "#-"+link[2]+"\n")
			}
		}
	}
}
