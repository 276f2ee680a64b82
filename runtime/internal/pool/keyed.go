package pool

import (
	"sync"
	"sync/atomic"
	"weak"
)

// keyedConstants is the part of a Pool that knows which of the application's keys are in use:
// by a reference, by the cache, or by a recording's table. A serializer that is removed leaves
// its values behind for just those.
type keyedConstants struct {
	made atomic.Uint64

	keyedMu sync.Mutex
	byKey   map[uint64]weak.Pointer[Constant]
	// sweepAt is the size of byKey at which it next drops the entries of collected constants.
	// It doubles, so sweeping costs a constant time for each entry.
	sweepAt int
}

// Keyed returns the reference to whatever a serializer gives for the application's key.
func (p *Pool) Keyed(key uint64) Ref {
	e := NewEncoder()
	id := e.Long(key).identify(&p.keyedConstants)
	e.Free()
	if c := cached(id); c != nil {
		return c.Ref()
	}
	p.keyedMu.Lock()
	defer p.keyedMu.Unlock()
	c := p.byKey[key].Value()
	if c == nil {
		c = p.newConstant(id)
		c.IsKeyed, c.UserKey = true, key
		p.sweep()
		p.byKey[key] = weak.Make(c)
		p.made.Add(1)
	}
	remember(c)
	return c.Ref()
}

func (k *keyedConstants) sweep() {
	if len(k.byKey) < k.sweepAt {
		return
	}
	live := map[uint64]weak.Pointer[Constant]{}
	for key, entry := range k.byKey {
		if entry.Value() != nil {
			live[key] = entry
		}
	}
	k.byKey, k.sweepAt = live, 2*len(live)+16
}

func (k *keyedConstants) isInUse(key uint64) bool {
	k.keyedMu.Lock()
	defer k.keyedMu.Unlock()
	return k.byKey[key].Value() != nil
}

// HasKeys reports whether the application has made a keyed reference.
func (k *keyedConstants) HasKeys() bool { return k.KeysMade() > 0 }

// KeysMade returns a count that rises with each key that comes into use.
func (k *keyedConstants) KeysMade() uint64 { return k.made.Load() }
