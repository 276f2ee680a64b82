package pool

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/callback"
)

// A Table holds what serializers gave, by the application's key. It does not
// change once it has been handed out.
type Table map[uint64]*Constant

// A Serializer supplies the values of keyed constants.
type Serializer struct {
	runner *callback.Runner
	run    func(Table) error
	cached bool
	result atomic.Pointer[Table] // of the last run that finished
}

// serializers is the part of a Pool that keyed constants use.
type serializers struct {
	list    callback.List[Serializer]
	hasKeys atomic.Bool
	// changes counts the ways in which a key can get a new value.
	changes atomic.Int32

	mu sync.Mutex
	// parted is what removed serializers left behind, for the keys that are still in use.
	parted Table
	latest atomic.Pointer[Table]
}

// AddSerializer registers a serializer of the named type. Its remove function
// runs it one last time if final is positive, and waits no longer than that.
func (p *Pool) AddSerializer(typeName string, cached bool, run func(Table) error) (remove func(final time.Duration)) {
	s := &Serializer{runner: callback.NewRunner("the serializer of " + typeName), run: run, cached: cached}
	if cached {
		p.changes.Add(1)
	} else {
		p.changes.Add(2)
	}
	unlist := p.list.Add(s)
	var once sync.Once
	return func(final time.Duration) {
		once.Do(func() {
			unlist()
			if final > 0 && p.hasKeys.Load() {
				_ = s.refresh(final) // the values of the run before still serve
			}
			if result := s.result.Load(); result != nil {
				p.part(*result)
			}
			p.merge()
		})
	}
}

func (p *Pool) part(last Table) {
	p.mu.Lock()
	defer p.mu.Unlock()
	parted := maps.Clone(last)
	for key, value := range p.parted {
		if parted[key] == nil && p.keyed(key, nil) != nil {
			parted[key] = value
		}
	}
	p.parted = parted
}

func (s *Serializer) refresh(timeout time.Duration) error {
	isCurrent := func() bool { return s.cached && s.result.Load() != nil }
	if isCurrent() {
		return nil
	}
	return s.runner.Run(timeout, func() error {
		if isCurrent() {
			return nil
		}
		table := Table{}
		err := s.run(table)
		s.result.Store(&table)
		return err
	})
}

// Serialize runs the serializers that are due and returns all their values. One
// that fails contributes what it gave last time.
func (p *Pool) Serialize(timeout time.Duration) (Table, error) {
	var errs []error
	for _, s := range p.list.All() {
		errs = append(errs, s.refresh(timeout))
	}
	return p.merge(), errors.Join(errs...)
}

// merge joins the serializers' results; for one key, the later registration wins.
func (p *Pool) merge() Table {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := p.parted
	for _, s := range p.list.All() {
		switch result := s.result.Load(); {
		case result == nil:
		case len(all) == 0:
			all = *result
		default:
			all = maps.Clone(all)
			maps.Copy(all, *result)
		}
	}
	p.latest.Store(&all)
	return all
}

// Latest returns the values as of the last Serialize, and runs nothing.
func (p *Pool) Latest() Table {
	if table := p.latest.Load(); table != nil {
		return *table
	}
	return nil
}

// HasKeys reports whether the application has made a keyed constant.
func (p *Pool) HasKeys() bool { return p.hasKeys.Load() }

// MayChange reports whether a key can have another value in the next chunk.
func (p *Pool) MayChange() bool { return p.changes.Load() > 1 }
