package verbose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/terminal"
)

// Options describe a log.
type Options struct {
	// Name is how package control knows the log. The default is Root, or "verbose".
	Name string
	// Root names the element that encloses an XML log, and Version is an attribute
	// of that. A log is XML if it has a Root or an XML template; the default is
	// then "verbose".
	Root, Version string
	// Agents get the output.
	Agents []Agent
	// MaxChain is how many events can wait for the end of their cycle, by default
	// 1024. The cycle says how many more there were.
	MaxChain int
}

// A Log writes events until it is closed. Any goroutine may call its methods.
type Log struct {
	name     string
	xml      bool
	hasClock bool
	maxChain int
	output   output

	mu      sync.Mutex
	sources []*source
	closed  bool
	chain   []linked
	dropped int // from the chain
}

var open struct {
	sync.Mutex
	logs []*Log
}

// Logs returns the logs that are open, oldest first.
func Logs() []*Log {
	open.Lock()
	defer open.Unlock()
	return slices.Clone(open.logs)
}

// Open starts a log of the events whose templates are given.
func Open(options Options, events ...Source) (*Log, error) {
	l := &Log{name: cmp.Or(options.Name, options.Root, "verbose"), xml: options.Root != "", maxChain: cmp.Or(options.MaxChain, 1024)}
	for _, e := range events {
		s := e.source(l)
		l.sources, l.xml = append(l.sources, s), l.xml || s.xml
	}
	root := cmp.Or(options.Root, "verbose")
	switch {
	case len(options.Agents) == 0 || len(events) == 0:
		return nil, errors.New("a verbose log needs an agent and an event")
	case l.maxChain < 0:
		return nil, errors.New("MaxChain is negative")
	case !isXMLName(root):
		return nil, fmt.Errorf("%q cannot be the name of an XML element", root)
	case l.has(Join, false) && !l.has(End, false):
		return nil, errors.New("the log has events that join a cycle, and none that ends it")
	}
	var f frame
	if l.xml {
		f.header = `<?xml version="1.0" ?>` + "\n\n<" + root
		if options.Version != "" {
			f.header += ` version="` + string(terminal.AppendSafeXML(nil, options.Version)) + `"`
		}
		f.header, f.footer = f.header+">\n\n", "</"+root+">\n"
	}
	if err := l.output.open(options.Agents, f, l.note); err != nil {
		return nil, err
	}
	l.hasClock = !sys.TimeIsFake()
	if l.hasClock {
		sys.StartClock() // the system's clock would take a quarter of the time of a line
	}
	l.mu.Lock()
	l.rehook(func(*source) bool { return true })
	l.mu.Unlock()
	open.Lock()
	defer open.Unlock()
	open.logs = append(open.logs, l)
	return l, nil
}

func isXMLName(s string) bool {
	const first = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.Contains(first, s[:1]) && strings.Trim(s, first+"0123456789-.") == ""
}

func (l *Log) has(cycle Cycle, mustBeOn bool) bool {
	return slices.ContainsFunc(l.sources, func(s *source) bool { return s.cycle == cycle && (s.on || !mustBeOn) })
}

// rehook makes the hooks follow the switches. An event that is off has no hook, so
// its gate stays shut, unless others wait for it to end their cycle.
func (l *Log) rehook(changed func(*source) bool) {
	for _, s := range l.sources {
		if !changed(s) && (s.on || s.cycle != End) {
			continue
		}
		if s.unhook != nil {
			s.unhook()
		}
		s.unhook = nil
		if s.on || s.cycle == End && l.has(Join, true) {
			s.unhook = s.hook(!s.on)
		}
	}
}

// Name returns the log's name.
func (l *Log) Name() string { return l.name }

// Switches returns whether each event is on, by its full name.
func (l *Log) Switches() map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switches := map[string]bool{}
	for _, s := range l.sources {
		switches[s.name] = s.on
	}
	return switches
}

// Switch turns events on or off. The pattern is a full name, a name without its
// namespace, or a glob for either.
func (l *Log) Switch(pattern string, on bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return errClosed
	}
	var all, matched []string
	for _, s := range l.sources {
		if all = append(all, s.name); names.Matches(pattern, s.name, s.was...) {
			matched = append(matched, s.name)
		}
	}
	if matched == nil {
		return fmt.Errorf("no event of log %q matches %q; the nearest is %s", l.name, pattern, names.NearestEvent(pattern, all))
	}
	if err := names.CheckUnambiguous(pattern, matched); err != nil {
		return err
	}
	changed := map[*source]bool{}
	for _, s := range l.sources {
		if names.Matches(pattern, s.name, s.was...) {
			changed[s], s.on = s.on != on, on
		}
	}
	l.rehook(func(s *source) bool { return changed[s] })
	return nil
}

var errClosed = errors.New("the log is closed")

// Flush waits until the agents have every cycle that ended before the call. It
// returns the first error of an agent so far, and any loss.
func (l *Log) Flush() error { return l.output.flush() }

// Close writes what waits in the chain, with a note that its cycle did not end,
// and then the footer. It returns what Flush does.
func (l *Log) Close() error {
	l.mu.Lock()
	if l.closed {
		l.mu.Unlock()
		return errClosed
	}
	l.closed = true
	for _, s := range l.sources {
		s.on = false
	}
	l.rehook(func(*source) bool { return true })
	l.mu.Unlock()
	if l.hasClock {
		sys.StopClock()
	}
	open.Lock()
	open.logs = slices.DeleteFunc(open.logs, func(other *Log) bool { return other == l })
	open.Unlock()

	if chain, note := l.takeChain(); len(chain.links) > 0 {
		l.writeCycle(chain, strings.TrimPrefix(note+"; the log was closed before this cycle ended", "; "))
	}
	return l.output.close()
}
