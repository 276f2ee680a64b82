package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// showProgress keeps a line on a terminal's standard error, once a run is long.
func showProgress(q *query.Query) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	stopped := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		const width = 40
		for wait, shown := time.Second, false; ; wait, shown = time.Second/4, true {
			select {
			case <-stopped:
				if shown {
					fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", width), "\r")
				}
				return
			case <-time.After(wait):
			}
			done, total := q.Progress()
			line := "read " + spell.Size(done)
			if total > 0 {
				line += fmt.Sprintf(" of %s (%d%%)", spell.Size(total), min(100, 100*done/total))
			}
			fmt.Fprintf(os.Stderr, "\r%-*s", width, line)
		}
	})
	return func() {
		close(stopped)
		wg.Wait()
	}
}
