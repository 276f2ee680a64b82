//go:build linux

package victim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Kinds names the places that [Draw] takes turns with.
var Kinds = []string{"Path", "Dir", "ring"}

// Draw returns a plan for a folder of its own. Half of them have small sizes, at which blocks, chunks and files turn over all the time.
func Draw(r *rand.Rand, dir, bufferDir string, death, kind int, longest time.Duration) Plan {
	o := flight.Options{BufferDir: bufferDir, Settings: tt.Must(flight.ParseSettings("Counters#enabled=false"))}
	place, isSmall := filepath.Join(dir, "recording"), r.IntN(2) == 0
	if isSmall {
		o.MaxSize, o.BufferSize, o.ChunkSize, o.FlushInterval = 2<<20, 512<<10, 128<<10, time.Millisecond
	}
	switch Kinds[kind] {
	case "Path":
		o.Path, o.MaxSize = filepath.Join(place, "app.jfr"), 0
	case "Dir":
		o.Dir = place
	default:
		o.CrashDir = place
	}
	return Plan{Options: o, Death: death, After: time.Duration(r.Int64N(int64(longest))), Progress: filepath.Join(dir, "progress")}
}

// Place returns what to recover.
func (p Plan) Place() string { return p.Options.Path + p.Options.Dir + p.Options.CrashDir }

// Files returns those of the recording, but for its hidden lease. That goes after the buffers, since it leads to
// them, so a recovery that is killed between the two leaves it to the next Start.
func (p Plan) Files() []string {
	return tt.Must(filepath.Glob(filepath.Join(filepath.Dir(p.Progress), "recording", "[^.]*")))
}

// A job is what the check keeps of an event.
type job struct{ n, startBefore int64 }

// A tally is what the files hold. It reads them as they are, so that nothing takes out an event that is doubled.
type tally struct {
	jobs          [workers][]job
	open          [workers][]int64 // at the crash
	hung, crashes int
	// lastEnd is that of any job, and died the time of the crash.
	lastEnd, died int64
}

// Check returns how many jobs the recovered files hold, and what is wrong with them.
func (p Plan) Check() (jobs int, err error) {
	var t tally
	for _, path := range p.Files() {
		if err := t.read(path, Deaths[p.Death]); err != nil {
			return 0, fmt.Errorf("%s: %w", path, err)
		}
	}
	set, err := fileset.Open(p.Files(), nil)
	if err != nil {
		return 0, err
	}
	defer set.Close()
	set.Scan(func(_ int, c *fileset.Chunk) { c.Slices()(func([]jfr.Event) bool { return true }) })
	facts, progress := set.Facts(), tt.Must(os.ReadFile(p.Progress))
	if t.crashes != 1 || t.hung != 1 || t.died < t.lastEnd || len(facts.Lost)+len(facts.Unknown)+len(facts.Gaps) > 0 {
		return 0, fmt.Errorf("%d crashes, %d ns after the last job, list %d hung jobs; lost: %v %v %v", t.crashes, t.died-t.lastEnd, t.hung, facts.Lost, facts.Unknown, facts.Gaps)
	}
	for worker, list := range t.jobs {
		jobs += len(list)
		returned, lastStart := binary.NativeEndian.Uint64(progress[16*worker:]), binary.NativeEndian.Uint64(progress[16*worker+8:])
		if fault := faultIn(list, t.open[worker], int64(returned), int64(lastStart), facts.CompleteFrom); fault != "" {
			err = errors.Join(err, fmt.Errorf("worker %d: %s", worker, fault))
		}
	}
	// A record takes about 100 bytes, and a ring's values up to half of its size.
	if least := int(p.Options.MaxSize / 2000); facts.CompleteFrom != 0 && jobs < least {
		err = errors.Join(err, fmt.Errorf("only %d jobs are left", jobs))
	}
	return jobs, errors.Join(err, set.Err())
}

// faultIn takes the jobs of a worker whose first so many commits had returned. One may be missing only if it began before completeFrom.
func faultIn(list []job, open []int64, returned, lastStart, completeFrom int64) string {
	slices.SortFunc(list, func(a, b job) int { return int(a.n - b.n) })
	next := int64(0)
	for _, j := range list {
		switch {
		case j.n < next:
			return fmt.Sprint("job ", j.n, " is doubled")
		case j.n > next && j.startBefore > completeFrom:
			return fmt.Sprint("job ", j.n-1, " is missing, and began ", j.startBefore-completeFrom, " ns after the files are complete")
		}
		next = j.n + 1
	}
	switch {
	case next > returned+1 || next < returned && lastStart > completeFrom:
		return fmt.Sprint(returned, " commits had returned, and the files end with job ", next-1)
	case len(open) > 1 || len(open) == 1 && open[0] != returned:
		return fmt.Sprint(returned, " commits had returned, and in flight are ", open)
	}
	return ""
}

func (t *tally) read(path string, death Death) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for e, err := range jfr.Events(file) {
		switch {
		case err != nil:
		case e.Type.Name == "test.Job":
			err = t.addJob(e, false)
		case e.Type.Name == "test.JobInFlight" && e.Chunk().IsLast():
			err = t.addJob(e, true)
		case e.Type.Name == "eventgen.Crash":
			t.crashes, t.died = t.crashes+1, e.Start()
			if message := e.Field("message").Text(); !strings.Contains(message, death.Message) || death.Message == "" && message != "" {
				err = fmt.Errorf("after %s, the crash says %.200q\n%.2000s", death.Name, message, e.Field("traceback").Text())
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) addJob(e jfr.Event, isOpen bool) error {
	frames, _ := e.Field("stackTrace").Frames()
	n, name, span := e.Field("n").Int(), e.Field("name").Text(), e.Field("spanId").Text()
	tenant, caller := e.Field("tenant"), ""
	if len(frames) > 0 {
		caller = filepath.Base(frames[0].Function)
	}
	if name == hung && tenant.Field("name").Text() == hung && caller == "victim.PlayIfAsked" && isOpen {
		t.hung++
		return nil
	}
	worker := slices.Index([]string{"0100000000000000", "0101000000000000", "0102000000000000"}, span)
	if isOpen {
		name, _ = strings.CutSuffix(name, "…")
		name += nameOf(n)[min(len(name), len(nameOf(n))):]
	}
	if want := tenantOf(worker, n); worker < 0 || name != nameOf(n) || caller != "victim.work" || tenant.Field("name").Text() != want.Name || tenant.Field("tier").Int() != int64(want.Tier) {
		return fmt.Errorf("%s %d has the span %q, the name %.40q, the caller %q and the tier %d", e.Type.Name, n, span, name, caller, tenant.Field("tier").Int())
	}
	if isOpen {
		t.open[worker] = append(t.open[worker], n)
		return nil
	}
	before, _ := strconv.ParseInt((e.Field("traceId").Text() + "0000000000000000")[:16], 16, 64) // which is null for the first
	t.jobs[worker], t.lastEnd = append(t.jobs[worker], job{n, before}), max(t.lastEnd, e.Start()+int64(e.Duration()))
	return nil
}

// CountingSource is a program for the JDK that prints, for each folder, how many jobs and crashes it reads in the files there.
const CountingSource = `import java.nio.file.*;
class Counting {
	public static void main(String[] folders) throws Exception {
		for (String folder : folders) {
			int jobs = 0, crashes = 0;
			for (Path path : Files.list(Path.of(folder)).filter(p -> p.toString().endsWith(".jfr")).toList()) {
				try (var file = new jdk.jfr.consumer.RecordingFile(path)) {
					while (file.hasMoreEvents()) {
						var e = file.readEvent();
						String name = e.getEventType().getName();
						if (name.equals("test.Job") && e.getStackTrace().getFrames().get(0).getMethod().getName().equals("work") && e.getString("tenant.name").equals("tenant")) jobs++;
						if (name.equals("eventgen.Crash")) crashes++;
					}
				}
			}
			System.out.println(jobs + " " + crashes);
		}
	}
}`
