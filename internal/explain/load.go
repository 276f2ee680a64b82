package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// This file decides which generations are in memory, and how much of each is parsed.

type generation struct {
	*fileset.TraceItem
	// needed spans the intervals of all needs for it. It does not change while the generation is loaded.
	needed Interval
	// users counts those who have yet to release it.
	users atomic.Int32
	// loaded is nil unless the generation is in memory.
	loaded atomic.Pointer[histories]
}

// histories parse at their first call, and give nil for damage. The head ends soon after what is needed.
type histories struct{ head, whole func() *history }

// afterword is time enough for the scheduler to interrupt whoever runs at the end of a need, which gives their stacks.
const afterword = int64(50 * time.Millisecond)

// headIf returns the head if that is enough, or else the whole history. It is nil for a generation that is damaged or not loaded.
func (g *generation) headIf(isEnough func(head *history) bool) *history {
	loaded := g.loaded.Load()
	if loaded == nil {
		return nil
	}
	if head := loaded.head(); head == nil || head.isWhole || isEnough(head) {
		return head
	}
	return loaded.whole()
}

func (g *generation) whole() *history { return g.headIf(func(*history) bool { return false }) }

// historyUntil returns one that has all that ran before a time. It may lack the goroutines that only waited.
func (g *generation) historyUntil(to int64) *history {
	return g.headIf(func(head *history) bool { return head.end > to })
}

// historyOf returns one that has the end of each span that a goroutine began before a time, if the generation has that.
func (g *generation) historyOf(id, to int64) *history {
	return g.headIf(func(head *history) bool {
		of := head.goroutines[id]
		return of != nil && (of.last().start >= to || of.last().state == absent)
	})
}

// A need is for the generations that overlap an interval. Only a wait that began earlier calls for the one before, so that is parsed late.
type need struct{ certain, all []*generation }

// needOf keeps the generations in memory, once they are loaded, until release. All needs must be known before the first is loaded.
func (t *Timeline) needOf(i Interval) (n need) {
	if t == nil {
		return n
	}
	first, end := t.overlapping(i.Start, i.End)
	if n.certain, n.all = t.generations[first:end], t.generations[first:end]; first < end && t.continues(first) {
		n.all = t.generations[first-1 : end]
	}
	for _, g := range n.all {
		if g.users.Add(1) == 1 {
			g.needed = i
		}
		g.needed = Interval{min(g.needed.Start, i.Start), max(g.needed.End, i.End)}
	}
	return n
}

func (n need) release() {
	for _, g := range n.all {
		if g.users.Add(-1) == 0 {
			g.loaded.Store(nil)
		}
	}
}

// load meets a need. Several goroutines may call it at once.
func (t *Trace) load(n need) {
	t.loading.Lock()
	fresh := slices.DeleteFunc(slices.Clone(n.all), func(g *generation) bool { return g.loaded.Load() != nil })
	var items []*fileset.TraceItem
	for _, g := range fresh {
		items = append(items, g.TraceItem)
	}
	for i, data := range t.q.LoadTrace(items) {
		fresh[i].loaded.Store(t.historiesOf(fresh[i], data))
	}
	t.loading.Unlock()
	inParallel(n.certain, func(g *generation) { g.loaded.Load().head() })
}

func (t *Trace) historiesOf(g *generation, data []byte) *histories {
	p, err := newParser(data, &t.stacks, g.needed.Start)
	read := func(until int64) func() *history {
		return sync.OnceValue(func() (h *history) {
			if err == nil {
				h, err = p.readPast(until)
			}
			if err != nil {
				t.noteDamage(g, err)
			} else if h.isWhole {
				p = nil // and with it the generation's bytes
			}
			return h
		})
	}
	return &histories{read(g.needed.End + afterword), read(math.MaxInt64)}
}

func (t *Trace) noteDamage(g *generation, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	cause, _, _ := strings.Cut(err.Error(), "\n") // the reader adds all of its state
	t.damage = append(t.damage, fmt.Errorf("the trace from %s cannot be read: %s", spell.Time(g.Start), cause))
}
