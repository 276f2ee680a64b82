package store

import (
	"errors"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/disk"
)

// This file decides which of a folder's files go. A recording deletes only its own, and those of
// recordings that have ended. Its own stay within its own limits. The folder as a whole stays within
// the widest, and within its volume; when it does not, each recording gives up its oldest files, down
// to an equal share. The files of retained types go only for their age, or if they are beyond their own share.

// RetainedParts is how many times the share of the retained types fits into MaxSize.
const RetainedParts = 8

// prune recovers crashes, deletes what is too old or too much, and returns the size that chunks
// can have, up to chunkSize. It leaves room for the next.
func (f *folder) prune(chunkSize int64) (int64, error) {
	s, err := f.survey()
	if f.recoverCrashes(s) {
		s, err = f.survey()
	}
	var total, deletable, own int64
	tally := func(stored storedFile, size int64) {
		total += size
		if !s.neighbours[stored.id] {
			deletable += size
		}
		if stored.id == f.own.id {
			own += size
		}
	}
	for _, stored := range s.files {
		tally(stored, stored.Size())
	}
	available, remove := f.widest.size, f.volume.Remove
	if chunkSize > 0 { // a dump makes room only once it needs it
		if left := f.volume.Free(f.dir); left > 0 {
			available = min(available, (total+left)/8*7) // other programs need some too
			chunkSize = min(chunkSize, chunkSizeFor(available))
			if left > f.widest.size { // so nothing waits for the space
				remove = f.volume.RemoveSoon
			}
		}
	}
	// When another program fills the volume, the folder stops growing. It does not shrink, or it would soon be empty.
	room := 2*chunkSize + min(1, f.ownSeries.Load())*min(available, f.own.size)/RetainedParts/4
	limit, ownLimit := min(max(available-room, f.mostKept), f.widest.size-room), f.own.size-room
	share := limit / 3 * 2 / int64(1+len(s.neighbours)) // the other third is for the first crash

	for _, c := range f.candidates(s, limit/3, available) {
		isOwn := c.id == f.own.id
		isTooMuch := c.rank == excess || c.rank < latest && (deletable > limit || isOwn && own > ownLimit) ||
			c.rank <= ordinary && total > limit && (!isOwn || own > share)
		if isTooMuch || f.isTooOld(c.storedFile) {
			failed := f.remove(c.fileName, remove)
			// One that is being read goes later, and no newer one in its place.
			if failed == nil || errors.Is(failed, disk.ErrBusy) {
				tally(c.storedFile, -c.Size())
			} else {
				err = failed
			}
		}
	}
	for _, stored := range s.trace {
		if !s.neighbours[stored.id] && f.isTooOld(stored) {
			_ = f.volume.Remove(f.path(stored.fileName)) // or the next prune does
		}
	}
	f.mostKept = max(f.mostKept, total)
	return chunkSize, err
}

func (f *folder) isTooOld(stored storedFile) bool {
	if stored.id == f.own.id {
		return time.Since(stored.ModTime()) > f.own.age
	}
	return time.Since(stored.ModTime()) > f.widest.age
}

// chunkSizeFor keeps chunks so small that deleting one leaves most of the history.
func chunkSizeFor(capacity int64) int64 { return max(capacity/8, 32<<10) }

func (f *folder) remove(n fileName, how func(path string) error) error {
	err := how(f.path(n))
	if err == nil && f.onRemove != nil {
		f.onRemove(n)
	}
	return err
}

// A rank says how late a file goes.
type rank uint8

const (
	// These are of a retained type. Beyond its share it may use room that is free, up to mostShares times as much.
	excess rank = iota
	surplus
	ordinary
	// These are what led up to the first crash and the latest, and those two. Others often only repeat the effects of the first.
	nearCrash
	ofCrash
	// From here on, a file is never too much for a limit, only for the volume.
	latest
	retained
)

type candidate struct {
	storedFile
	rank rank
}

const mostShares = 4

// crashMemory is how long a crash counts as the first of a crash loop.
const crashMemory = 24 * time.Hour

// candidates returns the files that this recording may delete, in that order.
func (f *folder) candidates(s survey, crashBudget, capacity int64) []candidate {
	var list, inSeries []candidate
	newest := -1
	for _, stored := range s.files {
		switch {
		case stored.suffix != "" || s.neighbours[stored.id]:
		case stored.series != "":
			inSeries = append(inSeries, candidate{stored, retained})
		default:
			// Its own may seem older than others, if the clock was set back.
			if stored.id == f.own.id || newest < 0 || list[newest].id != f.own.id {
				newest = len(list)
			}
			list = append(list, candidate{stored, ordinary})
		}
	}
	rankCrashes(list, crashBudget)
	if newest >= 0 {
		list[newest].rank = latest
	}
	f.rankSurplus(inSeries, capacity, 1+len(s.neighbours))
	list = append(list, inSeries...)
	slices.SortStableFunc(list, func(a, b candidate) int { return int(a.rank) - int(b.rank) })
	return list
}

// rankSurplus gives each series an equal part of the share, so that none pushes out another. Each keeps
// its newest file. A series goes on through restarts. Only the limits make a file excess, since the
// capacity shrinks when another program fills the volume.
func (f *folder) rankSurplus(files []candidate, capacity int64, recordings int) {
	all, own := map[string]int64{}, map[string]int64{}
	for _, c := range files {
		all[c.series] = 0
	}
	parts := RetainedParts * max(int64(len(all)), f.ownSeries.Load())
	for i, c := range slices.Backward(files) {
		isNewest := all[c.series] == 0
		all[c.series] += c.Size()
		if c.id == f.own.id {
			own[c.series] += c.Size()
		}
		exceeds := func(shares, whole int64) bool {
			return !isNewest && (all[c.series] > whole/int64(recordings)/parts*shares || c.id == f.own.id && own[c.series] > f.own.size/parts*shares)
		}
		if exceeds(mostShares, f.widest.size) {
			files[i].rank = excess
		} else if exceeds(1, capacity) {
			files[i].rank = surplus
		}
	}
}

// rankCrashes spares the oldest recent crash, with as many of the files before it as fit the budget. It also
// spares the latest crash and the file before that, in which its last events may lie.
func rankCrashes(list []candidate, budget int64) {
	first := slices.IndexFunc(list, func(c candidate) bool { return c.crash && time.Since(c.ModTime()) < crashMemory })
	if first < 0 {
		return
	}
	for n, c := range leadUp(list, first) {
		if budget -= c.Size(); budget < 0 && n > 0 {
			break
		}
		c.rank = nearCrash
	}
	last := len(list) - 1
	for !list[last].crash {
		last--
	}
	files := leadUp(list, last)
	for _, c := range files[:min(2, len(files))] {
		c.rank = nearCrash
	}
	list[first].rank, list[last].rank = ofCrash, ofCrash
}

// leadUp returns a file and those of its recording before it, latest first.
func leadUp(list []candidate, end int) (files []*candidate) {
	for i := end; i >= 0; i-- {
		if list[i].id == list[end].id {
			files = append(files, &list[i])
		}
	}
	return files
}
