package jfr_test

import (
	"bytes"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A writer that framed events in another way would be read correctly, and half as fast.
func TestWhatTheRecorderWritesTakesTheQuickLoop(t *testing.T) {
	usual, all := 0, 0
	for e, err := range jfr.Events(bytes.NewReader(sample(t))) {
		tt.Check(t, err)
		all++
		if e.HasUsualFrame() {
			usual++
		}
	}
	if usual != all || all < numbered {
		t.Errorf("%d of %d events have a usual frame", usual, all)
	}
}
