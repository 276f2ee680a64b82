package disk

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxAside is how many of a path's earlier files stay, besides those that are still being written.
const MaxAside = 10

const stampLayout = "20060102T150405Z"

// earlierFiles are those that have been moved aside from a path.
type earlierFiles struct {
	volume *Volume
	path   string
	kind   Kind
}

// MakeRoom gives up one, but never the first or the latest.
func (e *earlierFiles) MakeRoom(int64) bool {
	files := e.list()
	return len(files) > 2 && e.remove(files[leastTelling(files)])
}

// Wrote does nothing.
func (*earlierFiles) Wrote(int64) {}

func (e *earlierFiles) thinOut(most int) {
	for files := e.list(); len(files) > most; {
		i := leastTelling(files)
		e.remove(files[i]) // or else the next claim does
		files = slices.Delete(files, i, i+1)
	}
}

func (e *earlierFiles) pathOf(f fs.FileInfo) string {
	return filepath.Join(filepath.Dir(e.path), f.Name())
}

func (e *earlierFiles) remove(f fs.FileInfo) bool { return e.volume.Remove(e.pathOf(f)) == nil }

// list returns those that nobody is writing, oldest first. A folder that cannot be read has none.
func (e *earlierFiles) list() []fs.FileInfo {
	files, _ := e.volume.List(filepath.Dir(e.path), func(other string) bool { return isAsideOf(filepath.Base(e.path), other) })
	files = slices.DeleteFunc(files, func(f fs.FileInfo) bool {
		holds, _ := e.volume.holds(e.pathOf(f), e.kind)
		return !holds || e.volume.IsInUse(e.pathOf(f))
	})
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}

// leastTelling spares the first of three or more files, and the latest half. Of the others it returns the one
// that followed its predecessor soonest, so the crash that began a loop outlasts its repeats.
func leastTelling(files []fs.FileInfo) int {
	gap := func(i int) time.Duration { return files[i].ModTime().Sub(files[i-1].ModTime()) }
	soonest := 1
	for i := 2; i < len(files)-min(len(files), MaxAside)/2; i++ {
		if gap(i) < gap(soonest) {
			soonest = i
		}
	}
	return soonest
}

// AsideName returns the nth name for a file that is moved aside, given when it was last written.
func AsideName(path string, written time.Time, n int) string {
	path = FollowLinks(path)
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension) + "." + written.UTC().Format(stampLayout)
	if n > 1 {
		stem += "-" + strconv.Itoa(n)
	}
	return stem + extension
}

// WithEarlier returns the regular files that are at a path, or have been moved aside from it.
func (v *Volume) WithEarlier(path string) (paths []string) {
	defer v.Pulse.Enter().Leave()
	dir, name := filepath.Split(FollowLinks(path))
	files, _ := v.List(dir, func(other string) bool { return other == name || isAsideOf(name, other) }) // a folder that cannot be read has none
	for _, f := range files {
		paths = append(paths, filepath.Join(dir, f.Name()))
	}
	return paths
}

func isAsideOf(name, other string) bool {
	extension := filepath.Ext(name)
	rest, hasStem := strings.CutPrefix(other, strings.TrimSuffix(name, extension)+".")
	rest, hasExtension := strings.CutSuffix(rest, extension)
	stamp, number, _ := strings.Cut(rest, "-")
	_, err := time.Parse(stampLayout, stamp)
	return hasStem && hasExtension && err == nil && strings.Trim(number, "0123456789") == ""
}
