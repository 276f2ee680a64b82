// Package ahead works out the next item of a sequence on another goroutine, while
// the one before is in use.
package ahead

import (
	"io"
	"iter"
	"os"
)

// Start begins the work. After stop, results is closed once the item at hand is done.
func Start[T any](items iter.Seq[T]) (results <-chan T, stop func()) {
	next, stopped := make(chan T), make(chan struct{})
	go func() {
		defer close(next)
		for item := range items {
			select {
			case next <- item:
			case <-stopped:
			}
			// Both may have been ready.
			select {
			case <-stopped:
				return
			default:
			}
		}
	}()
	return next, func() { close(stopped) }
}

// Suits reports whether r is a regular file. A read from anything else may never
// return, and then neither would a loop over [Joined].
func Suits(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// Joined returns the same items, and leaves no work running when a loop over them ends.
func Joined[T any](items iter.Seq2[T, error]) iter.Seq2[T, error] {
	type result struct {
		item T
		err  error
	}
	return func(yield func(T, error) bool) {
		results, stop := Start(func(send func(result) bool) {
			items(func(item T, err error) bool { return send(result{item, err}) })
		})
		defer func() {
			stop()
			for range results {
				continue
			}
		}()
		for r := range results {
			if !yield(r.item, r.err) {
				return
			}
		}
	}
}
