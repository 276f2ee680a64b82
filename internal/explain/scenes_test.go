//go:build unix

package explain_test

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
)

// This file has the work that the tests record. It mostly waits, so a busy machine does not change its causes.

const pause = 400 * time.Millisecond

// within commits an event around some work.
func within(name string, work func()) {
	var e events.EventStep
	e.SetName(name)
	e.Begin()
	defer e.Close()
	work()
	e.Commit()
}

func holdLock(mu *sync.Mutex, taken chan<- struct{}, until func()) {
	mu.Lock()
	close(taken)
	until()
	mu.Unlock()
}

func nap() { time.Sleep(pause) }

func takeLock(mu *sync.Mutex) {
	mu.Lock()
	defer mu.Unlock()
}

// heldFor returns a lock that another goroutine holds for an event of its own.
func heldFor(wg *sync.WaitGroup, name string, until func()) *sync.Mutex {
	mu, taken := new(sync.Mutex), make(chan struct{})
	wg.Go(func() { within(name, func() { holdLock(mu, taken, until) }) })
	<-taken
	return mu
}

func serveJobs(jobs <-chan chan struct{}, mu *sync.Mutex) {
	for reply := range jobs {
		within("job", func() { takeLock(mu) })
		close(reply)
	}
}

func askWorker(jobs chan<- chan struct{}) {
	reply := make(chan struct{})
	jobs <- reply
	<-reply
}

func readSocket(conn net.Conn) { tt.Must(io.ReadAll(conn)) }

func waitForChild() {
	child := tt.Must(os.StartProcess(tt.Must(exec.LookPath("sleep")), []string{"sleep", "0.4"}, new(os.ProcAttr)))
	tt.Must(child.Wait())
}

func giveUp() {
	ctx, cancel := context.WithTimeout(context.Background(), pause)
	defer cancel()
	<-ctx.Done()
}

func fanOut() {
	var wg sync.WaitGroup
	wg.Go(func() {})
	wg.Go(nap)
	wg.Wait()
}

func holdBoth(outer, inner *sync.Mutex, taken chan<- struct{}) {
	outer.Lock()
	close(taken)
	inner.Lock()
	defer outer.Unlock()
	defer inner.Unlock()
}

func abandon() {
	go func() { nap(); nap() }()
	giveUp()
}

func awaitCancel() {
	ctx, cancel := context.WithCancel(context.Background())
	go func() { nap(); cancel() }()
	<-ctx.Done()
}

func withFileLock(path string, work func()) {
	file := tt.Must(os.Open(path))
	defer file.Close()
	tt.Must(0, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
	work()
}

func spin(d time.Duration) {
	for began := time.Now(); time.Since(began) < d; {
		continue
	}
}

func doze() { time.Sleep(pause / 80) }

func bursts() {
	for range 40 {
		spin(pause / 400)
		doze()
	}
}

// A limiter lets a caller through at each tick.
type limiter struct{ booked atomic.Int64 }

func (l *limiter) wait() { time.Sleep(time.Duration(l.booked.Add(int64(pause / 20)))) }

func refresh(l *limiter) { l.wait() }

// scenes run side by side, each in an event of its name.
var scenes = map[string]func(wg *sync.WaitGroup) func(){
	"worker": func(wg *sync.WaitGroup) func() {
		jobs, mu := make(chan chan struct{}), heldFor(wg, "holder", nap)
		go serveJobs(jobs, mu)
		return func() { askWorker(jobs); close(jobs) }
	},
	"convoy": func(wg *sync.WaitGroup) func() {
		mu := heldFor(wg, "head", nap)
		for range 30 {
			wg.Go(func() { takeLock(mu) })
		}
		time.Sleep(pause / 8)
		return func() { takeLock(mu) }
	},
	"nested": func(wg *sync.WaitGroup) func() {
		outer, inner, taken := new(sync.Mutex), heldFor(wg, "inner", nap), make(chan struct{})
		wg.Go(func() { holdBoth(outer, inner, taken) })
		<-taken
		return func() { takeLock(outer) }
	},
	"file": func(wg *sync.WaitGroup) func() {
		taken := make(chan struct{})
		wg.Go(func() { withFileLock("scenes_test.go", func() { close(taken); nap() }) })
		<-taken
		return func() { withFileLock("scenes_test.go", func() {}) }
	},
	"limited": func(wg *sync.WaitGroup) func() {
		l := new(limiter)
		for range 20 {
			wg.Go(func() { refresh(l) })
		}
		time.Sleep(pause / 8)
		return l.wait
	},
	"bursts":    func(*sync.WaitGroup) func() { return bursts },
	"abandoned": func(*sync.WaitGroup) func() { return abandon },
	"cancelled": func(*sync.WaitGroup) func() { return awaitCancel },
	"network": func(wg *sync.WaitGroup) func() {
		listener := tt.Must(net.Listen("tcp", "127.0.0.1:0"))
		defer listener.Close()
		client, server := tt.Must(net.Dial("tcp", listener.Addr().String())), tt.Must(listener.Accept())
		wg.Go(func() { nap(); _ = server.Close() })              // or the scene never ends
		return func() { readSocket(client); _ = client.Close() } // it was only read
	},
	"syscall": func(*sync.WaitGroup) func() { return waitForChild },
	"timeout": func(*sync.WaitGroup) func() { return giveUp },
	"fan-out": func(*sync.WaitGroup) func() { return fanOut },
	"repeats": func(*sync.WaitGroup) func() {
		return func() {
			within("connect", func() { time.Sleep(pause / 8) })
			for range 20 {
				within("lookup", func() { time.Sleep(pause / 20) })
			}
		}
	},
}
