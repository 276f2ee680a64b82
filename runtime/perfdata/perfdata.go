// Package perfdata publishes the program's counters in the file that HotSpot keeps
// its own in, so that jstat and "jcmd PID PerfCounter.print" can watch them. It
// works on Linux.
//
// JDK tools that attach send SIGQUIT, which ends a Go program. While the file is
// published it tells them that the process cannot be attached to, and they refrain.
package perfdata

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/counter"
)

// Options describe a publication.
type Options struct {
	// Name is what jps shows. The default is the name of the program's file.
	Name string
	// Interval is how often the file is brought up to date, by default 100 ms.
	Interval time.Duration
}

// A Publication keeps the file up to date. Counters stay in the program's own
// memory and are copied out, so nothing that happens to the file can harm it.
type Publication struct {
	file  *file
	quit  chan struct{}
	done  chan error
	close func() error
}

var published atomic.Bool

// Publish creates the file, with the counters of every catalog that the program
// has imported. A process has one publication at a time.
func Publish(options Options) (*Publication, error) {
	// The JDK looks here whatever TMPDIR says.
	return publish("/tmp", options)
}

func publish(root string, options Options) (*Publication, error) {
	if options.Interval != 0 && options.Interval < time.Millisecond {
		return nil, errors.New("the least Interval is a millisecond")
	}
	if !published.CompareAndSwap(false, true) {
		return nil, errors.New("the counters are published already")
	}
	program, _ := os.Executable()
	image := newImage(cmp.Or(options.Name, filepath.Base(program)), counter.All())
	file, err := createFile(root, image.refresh())
	if err != nil {
		published.Store(false)
		return nil, err
	}
	p := &Publication{file: file, quit: make(chan struct{}), done: make(chan error)}
	p.close = sync.OnceValue(func() error {
		defer published.Store(false)
		close(p.quit)
		return errors.Join(<-p.done, file.remove())
	})
	go p.keep(image, cmp.Or(options.Interval, 100*time.Millisecond))
	return p, nil
}

func (p *Publication) keep(image *image, interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var first error
	for {
		select {
		case <-ticker.C:
			first = cmp.Or(first, p.file.update(image.refresh()))
		case <-p.quit:
			p.done <- first
			return
		}
	}
}

// Path returns the name of the file.
func (p *Publication) Path() string { return p.file.path }

// Close removes the file, and returns the first error in keeping it up to date.
func (p *Publication) Close() error { return p.close() }
