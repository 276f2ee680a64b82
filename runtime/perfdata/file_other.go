//go:build !linux

package perfdata

import (
	"errors"
	"fmt"
)

type file struct{ path string }

func createFile(string, []byte) (*file, error) {
	return nil, fmt.Errorf("counters are published on Linux only: %w", errors.ErrUnsupported)
}

func (*file) update([]byte) error { return nil }
func (*file) remove() error       { return nil }
