package jfr_test

import (
	"bytes"
	"slices"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A history is a file that remembers its state after each call, which is where a
// kill can leave it.
type history struct {
	data   []byte
	states []state
	// committed counts the events whose Commit has returned.
	committed int
}

type state struct {
	data      []byte
	committed int
}

func (h *history) WriteAt(b []byte, offset int64) (int, error) {
	h.data = append(h.data, make([]byte, max(0, int(offset)+len(b)-len(h.data)))...)
	copy(h.data[offset:], b)
	h.states = append(h.states, state{slices.Clone(h.data), h.committed})
	return len(b), nil
}

func (h *history) Truncate(size int64) error {
	h.data = append(h.data, make([]byte, max(0, int(size)-len(h.data)))...)[:size]
	h.states = append(h.states, state{slices.Clone(h.data), h.committed})
	return nil
}

func TestEveryStateOfALiveChunkHasWhatWasCommitted(t *testing.T) {
	eventType := &jfr.Type{ID: 9, Name: "test.Numbered", Super: jfr.SuperEvent, Fields: []jfr.Field{{Name: "startTime", Type: &jfr.Type{ID: 10, Name: "long"}}}}
	metadata := jfr.EncodeMetadata([]*jfr.Type{eventType}, func(t *jfr.Type) uint64 { return t.ID })
	h := &history{}
	var size int64
	for chunk := range int64(2) {
		c := tt.Must(jfr.OpenChunk(h, size, 8<<10, 1000*(1+chunk), jfr.Manifest{}, metadata))
		for range 4 { // the third makes the file grow
			tt.Check(t, c.Write(bytes.Repeat([]byte{3, 9, 1}, 1000)))
			tt.Check(t, c.Commit(1000*(1+chunk)+1, nil, nil, false))
			h.committed += 1000
		}
		size = tt.Must(c.Close(chunk == 1))
	}

	var sound, repaired []byte
	unfinished := 0
	for i, s := range h.states {
		n, damage := readAll(s.data)
		if n < s.committed || n > s.committed+1000 || n%1000 != 0 {
			t.Fatalf("state %d has %d events, and %d were committed", i, n, s.committed)
		}
		if repaired = append(repaired, repair(t, s.data)...); damage != nil {
			unfinished++
		} else {
			sound = append(sound, s.data...)
		}
	}
	// One state as a chunk opens, and two as it grows.
	if unfinished > 2*3 {
		t.Errorf("%d of %d states are unfinished", unfinished, len(h.states))
	}
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		for _, joined := range [][]byte{sound, repaired} {
			want, _ := readAll(joined)
			tt.Equal(t, "events", jdk.Counts(t, tt.Write(t, t.TempDir(), "states.jfr", string(joined)))["test.Numbered"], want)
		}
	})
}
