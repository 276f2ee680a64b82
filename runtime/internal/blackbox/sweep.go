package blackbox

import (
	"errors"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/shm"
)

const (
	// grace is how long a file stays whose place cannot be found: a process in another container may find it.
	grace = time.Hour
	// sweepTime is how long a Start goes on taking up other programs' files.
	sweepTime = time.Second
)

// A stray is a file that a sweep could not recover.
type stray struct {
	shm.Entry
	written time.Time
	size    int64
	// hasPlace says that only writing there has failed.
	hasPlace bool
}

// Sweep bounds what dead processes have left, before a new file takes so many bytes. It recovers the files
// whose places it finds. Others stay for an hour, unless they take more than a process's share of the room, or
// keep the new file from fitting.
func (r *Rescue) Sweep(need int64) {
	var strays []stray
	var held int64
	deadline := time.Now().Add(sweepTime)
	for _, entry := range shm.List(r.Dir) {
		if s, stays := r.settle(entry, time.Now().Before(deadline)); stays {
			strays, held = append(strays, s), held+s.size
		}
	}
	space, err := shm.Space(r.Dir)
	if err != nil {
		return
	}
	slices.SortFunc(strays, func(a, b stray) int { return a.written.Compare(b.written) })
	for _, s := range strays {
		isShort := held > space.Share(held) || need > space.Share(0) && need <= space.Share(held)
		if (isShort || !s.hasPlace && time.Since(s.written) > grace) && remove(s.Entry) {
			held, space.Free = held-s.size, space.Free+s.size
		}
	}
}

// settle recovers a file if it can and may. It reports whether that is one which nobody uses, and which stays.
func (r *Rescue) settle(entry shm.Entry, mayRecover bool) (_ stray, stays bool) {
	f, err := open(entry)
	if err != nil {
		return stray{}, false
	}
	defer f.Close()
	// An empty one may be that of a process which is about to lock it.
	if f.Info.Size() == 0 && time.Since(f.Info.ModTime()) < grace || !f.TakeTurn(0) {
		return stray{}, false
	}
	hasPlace := r.holds(f.identity.Place, f.ID)
	if hasPlace && mayRecover {
		if _, err = r.finish(f, f.identity.Place); err == nil {
			return stray{}, false
		}
	}
	return stray{entry, f.Info.ModTime(), f.Trim(), hasPlace && !errors.Is(err, shm.ErrDamaged)}, true
}

func remove(entry shm.Entry) bool {
	leftover, err := entry.Open()
	if err != nil {
		return false
	}
	defer leftover.Close()
	return leftover.TakeTurn(0) && leftover.Remove() == nil
}
