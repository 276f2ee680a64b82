//go:build linux

package victim

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

// A Death is a way to die.
type Death struct {
	Name string
	// Message is a part of what the recovered file says of it, or "" if that says nothing.
	Message string
	die     func()
}

// Deaths lists them all. The first comes from outside.
var Deaths = []Death{
	{"SIGKILL", "", func() { select {} }},
	{"a panic in another goroutine", "panic: the planted cause", func() { panic("the planted cause") }},
	{"concurrent map writes", "map that is being written", writeMapTwice},
	{"stack overflow", "stack overflow", func() { debug.SetMaxStack(1 << 20); println(recurse(0)) }},
	{"os.Exit", "", func() { os.Exit(3) }},
}

func writeMapTwice() {
	m := map[int]int{}
	write := func() {
		for i := 0; ; i++ {
			m[i%1024]++
		}
	}
	go write()
	write()
}

func recurse(depth int) int {
	if depth < 0 {
		return 0
	}
	return recurse(depth+1) + 1
}

// A Plan says how a victim records, and when it dies.
type Plan struct {
	Options flight.Options
	// Death is an index of Deaths.
	Death int
	After time.Duration
	// Progress is the path for the file with the counts.
	Progress string
}

const (
	variable = "EVENTGEN_TEST_VICTIM"
	workers  = 3
	// hung names the job that never ends.
	hung = "the hung one"
)

// counts has, for each worker, how many of its commits have returned, and when the last of those began.
type counts [workers]progress

type progress struct{ returned, lastStart atomic.Int64 }

// PlayIfAsked never returns in a process that [Plan.Run] has started.
func PlayIfAsked() {
	var plan Plan
	if json.Unmarshal([]byte(os.Getenv(variable)), &plan) != nil {
		return
	}
	runtime.GOMAXPROCS(2 * workers) // so that the kernel stops goroutines at any instruction
	file := tt.Must(os.OpenFile(plan.Progress, os.O_RDWR, 0))
	mapped := tt.Must(syscall.Mmap(int(file.Fd()), 0, int(unsafe.Sizeof(counts{})), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED))
	plan.Options.CrashOutput = true
	tt.Must(flight.Start(plan.Options))
	var e events.EventJob
	e.SetName(hung)
	e.SetTenant(events.InternTenant(events.Tenant{Name: hung}))
	e.Begin()
	for worker := range workers {
		go work(worker, &(*counts)(unsafe.Pointer(&mapped[0]))[worker])
	}
	fmt.Println("recording")
	time.Sleep(plan.After)
	go Deaths[plan.Death].die()
	select {}
}

// nameOf is now and then larger than a block.
func nameOf(n int64) string {
	if n%5000 == 4999 {
		return strings.Repeat("x", 150<<10)
	}
	return "abcdefghijklmnopqrstuvwxyz"[:n%27]
}

// tenantOf is often new, so that tables fill up.
func tenantOf(worker int, n int64) events.Tenant {
	return events.Tenant{Name: "tenant", Tier: int32(n/16)*workers + int32(worker)}
}

// work gives each job the worker as its span id, and the start of the job before as its trace id.
func work(worker int, done *progress) {
	var before [16]byte
	for n := int64(0); ; n++ {
		var e events.EventJob
		e.SetSpanID([8]byte{1, byte(worker)})
		e.SetTraceID(before)
		e.SetN(n)
		e.SetName(nameOf(n))
		e.SetTenant(events.InternTenant(tenantOf(worker, n)))
		e.Begin()
		start := e.StartTime().UnixNano()
		binary.BigEndian.PutUint64(before[:], uint64(start))
		e.Commit()
		done.lastStart.Store(start)
		done.returned.Store(n + 1)
	}
}

// Run has this program play the victim, and returns once that has died.
func (p Plan) Run() error {
	if err := os.WriteFile(p.Progress, make([]byte, unsafe.Sizeof(counts{})), 0o600); err != nil {
		return err
	}
	cmd := exec.Command(tt.Must(os.Executable()))
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), variable+"="+string(tt.Must(json.Marshal(p)))), &stderr
	stdout := tt.Must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		return err
	}
	_, err := stdout.Read(make([]byte, 1))
	if p.Death == 0 {
		time.Sleep(p.After)
		err = errors.Join(err, cmd.Process.Kill())
	}
	if _ = cmd.Wait(); err != nil { // it has died, as it should
		return fmt.Errorf("%w: %s", err, stderr.String())
	}
	return nil
}
