package main

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/examples/shop/events"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flighttest"
)

func TestARequestIsRecordedWithItsTrace(t *testing.T) {
	rec := flighttest.Record(t)
	request := httptest.NewRequest(http.MethodGet, "/missing", nil)
	request.Header.Set("Tenant", "acme")
	request.Header.Set("Traceparent", "00-ab000000000000000000000000000000-cd00000000000000-01")
	s := newShop("", incident{})
	defer s.db.Close()
	s.handler().ServeHTTP(httptest.NewRecorder(), request)

	got := flighttest.Events[events.EventRequest](rec)[0]
	if got.GetOutcome() != events.OutcomeNotFound || got.GetTenant() != tenants["acme"] || got.GetTraceID() != [16]byte{0xab} {
		t.Errorf("got %+v", got)
	}
}

func TestWithNoArgumentsItLeavesARecording(t *testing.T) {
	tt.PlainOnly(t)
	dir := t.TempDir()
	tt.Run(t, dir, tt.Build(t, "./examples/shop"))
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		jdk.Agrees(t, filepath.Join(dir, "shop.jfr"))
		counts := jdk.Counts(t, filepath.Join(dir, "shop.jfr"))
		tt.Equal(t, "requests and builds", []int{counts["shop.Request"], counts["go.Build"]}, []int{400, 1})
	})
}

func TestAnOperatorNeedsOnlyCurl(t *testing.T) {
	if tt.PlainOnly(t); runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted")
	}
	curl, dir, eventgen := tt.Need(t, "curl"), t.TempDir(), tt.Build(t, "./cmd/eventgen")
	cmd := exec.CommandContext(t.Context(), tt.Build(t, "./examples/shop"), "-listen", "127.0.0.1:0", "-admin", "127.0.0.1:0", "-record", "memory", "-dumps", "dumps")
	cmd.Dir = dir
	lines := bufio.NewScanner(tt.Must(cmd.StdoutPipe()))
	tt.Check(t, cmd.Start())
	url := func() string {
		lines.Scan()
		return lines.Text()[strings.Index(lines.Text(), "http"):]
	}
	admin, shop := url()+"/debug/flight/recordings/shop", url()
	send := func(args ...string) { tt.Run(t, dir, curl, append([]string{"-fsS", "--noproxy", "*"}, args...)...) }

	send("-d", "shop.Request#threshold=400ms", admin+"/settings")
	send(shop + "/")
	send(shop + "/report")
	tt.Eventually(t, "the trigger has dumped", func() bool { return len(tt.Must(filepath.Glob(filepath.Join(dir, "dumps", "*.jfr")))) == 1 })
	send("-o", "now.jfr", admin+"/dump")
	if out := tt.Run(t, dir, eventgen, "print", "--json", "--events", "shop.Request", "now.jfr"); strings.Count(out, "\n") != 1 || !strings.Contains(out, `"path":"/report"`) {
		t.Errorf("now.jfr holds %s", out)
	}
	// The trigger fires while the request runs, unless it gets no turn before the commit.
	tt.Contains(t, tt.Run(t, dir, eventgen, "print", "--json", "--events", "shop.RequestInFlight,shop.Request", "dumps"), `"path":"/report"`)
	tt.Check(t, cmd.Process.Signal(os.Interrupt))
	tt.Check(t, cmd.Wait())
}
