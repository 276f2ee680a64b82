package blackbox

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/shm"
)

const (
	// grace is how long a file stays whose place cannot be found: a process in another container may find it.
	grace = time.Hour
	// A Start goes on taking up other programs' files for newTime, and for retryTime those that an earlier one has set aside.
	newTime, retryTime = time.Second, 5 * time.Millisecond
)

// A stray is a file that has been set aside.
type stray struct {
	shm.Entry
	fs.FileInfo
}

// Sweep bounds what dead processes have left, before a new file takes so many bytes. It recovers the files
// whose places it finds. Others stay for an hour, unless they take more than a process's share of the room, or
// keep the new file from fitting.
func (r *Rescue) Sweep(need int64) {
	var strays []stray
	var held int64
	entries, began := shm.List(r.Dir), time.Now()
	rand.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] }) // so that each has its chance
	for _, entry := range entries {
		info := entry.AsSetAside()
		if elapsed := time.Since(began); elapsed < retryTime || info == nil && elapsed < newTime {
			r.settle(entry, never)
			info = entry.AsSetAside()
		}
		if info != nil {
			strays, held = append(strays, stray{entry, info}), held+disk.SpaceOf(info)
		}
	}
	space, err := shm.Space(r.Dir)
	slices.SortFunc(strays, func(a, b stray) int { return a.ModTime().Compare(b.ModTime()) })
	for _, s := range strays {
		last := ifHopeless
		if err == nil && (held > space.Share(held) || need > space.Share(0) && need <= space.Share(held)) {
			last = inAnyCase
		} else if time.Since(s.ModTime()) <= grace || time.Since(began) > newTime {
			break
		}
		if r.settle(s.Entry, last) {
			held, space.Free = held-disk.SpaceOf(s), space.Free+disk.SpaceOf(s)
		}
	}
}

// A deletion says when to delete a file that cannot be recovered.
type deletion uint8

const (
	never deletion = iota
	// ifHopeless spares one whose place is there, and only cannot be written now.
	ifHopeless
	inAnyCase
)

// settle recovers a file that nobody uses, or else deletes it or sets it aside. It reports whether the file is gone.
func (r *Rescue) settle(entry shm.Entry, when deletion) bool {
	f, err := open(entry)
	if err != nil {
		return false
	}
	defer f.Close()
	// An empty one may be that of a process which is about to lock it.
	if f.Info.Size() == 0 && time.Since(f.Info.ModTime()) < grace || !f.TakeTurn(0) {
		return false
	}
	isHopeless := !r.holds(f.identity.Place, f.ID)
	if !isHopeless {
		if _, err = r.finish(f, f.identity.Place); err == nil {
			return true
		}
		isHopeless = errors.Is(err, shm.ErrDamaged)
	}
	if when == inAnyCase || when == ifHopeless && isHopeless {
		return f.Remove() == nil
	}
	f.SetAside()
	return false
}
