package store

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// This file has the clues that a recording leaves at its place, by which its buffers and the place find each other.

func idOfFile(volume *disk.Volume, path string) string {
	file, err := volume.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	return jfr.ReadOrigin(file).RecordingID
}

// RecordingsAt returns the ids of the recordings that have left a file or a lease at a Path or in a folder.
func RecordingsAt(volume *disk.Volume, place string) (ids []string) {
	if info, err := volume.Stat(place); err != nil || !info.IsDir() {
		for _, path := range volume.WithEarlier(place) {
			ids = append(ids, idOfFile(volume, path))
		}
		return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
	}
	_, _ = volume.List(place, func(name string) bool { // a folder that cannot be read has none
		if n, ok := parseFileName(name); ok {
			ids = append(ids, n.id)
		} else if l, ok := parseLease(name); ok {
			ids = append(ids, l.id)
		}
		return false
	})
	return ids
}

// BufferDirsAt returns the folders, other than the default, in which the recordings at a place say that they have their
// buffers. For a Path it looks at the files that have been moved aside only withEarlier.
func BufferDirsAt(volume *disk.Volume, place string, withEarlier bool) (dirs []string) {
	switch info, err := volume.Stat(place); {
	case err == nil && info.IsDir():
		leases, _ := volume.List(place, func(name string) bool { _, ok := parseLease(name); return ok })
		for _, l := range leases {
			dirs = append(dirs, bufferDirOfLease(volume, filepath.Join(place, l.Name())))
		}
	case withEarlier:
		for _, path := range volume.WithEarlier(place) {
			dirs = append(dirs, bufferDirOfFile(volume, path))
		}
	case err == nil && info.Mode().IsRegular():
		dirs = append(dirs, bufferDirOfFile(volume, place))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

func bufferDirOfLease(volume *disk.Volume, path string) string {
	const maxPath = 4096
	file, err := volume.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	dir, _ := io.ReadAll(io.NewSectionReader(file, 0, maxPath)) // without it, the default is tried
	return string(dir)
}

func bufferDirOfFile(volume *disk.Volume, path string) string {
	const opening = 512 << 10 // enough for the metadata and the first events
	file, err := volume.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	for c, err := range jfr.Chunks(io.NewSectionReader(file, 0, opening)) {
		if err == nil {
			return c.Recording.BufferDir
		}
		break
	}
	return ""
}

// LeaseCrashDir marks a folder as that of a ring until release is called, so that others find it as they do a Dir.
func LeaseCrashDir(d DumpFolder, bufferDir string) (release func(), err error) {
	file, err := d.folder().createLease(bufferDir)
	if err != nil {
		return nil, fmt.Errorf("CrashDir: %w", err)
	}
	return func() { _, _ = file.Close(), d.Volume.Remove(file.Path) }, nil // or the next dump there removes it
}
