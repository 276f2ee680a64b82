package control

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

type workList struct {
	// InFlight has the events as eventgen print --json spells them, oldest first.
	InFlight   []json.RawMessage `json:"inFlight"`
	Unlisted   uint64            `json:"unlisted,omitempty"`
	Goroutines string            `json:"goroutines,omitempty"`
}

func (h *handler) listWork(r *http.Request) (workList, error) {
	rec, goroutines, err := h.prepareReading(r)
	if err != nil {
		return workList{}, err
	}
	events, err := rec.InFlight()
	if err != nil && !errors.Is(err, flight.ErrCallback) { // a deadlock is just when the list is wanted
		return workList{}, refusal{err, http.StatusInternalServerError}
	}
	list := workList{InFlight: []json.RawMessage{}, Unlisted: rec.Stats().Unlisted, Goroutines: goroutines}
	var speller *spell.Speller
	for _, e := range events {
		if speller == nil {
			speller = spell.New(spell.JSON, forgiving{e.Chunk()})
		}
		b := spell.AppendJSONString([]byte(`{"@type":`), []byte(e.Type.Name))
		for field, value := range e.Fields() {
			b = speller.Append(spell.AppendJSONName(append(b, ','), field.Name), e, value)
		}
		list.InFlight = append(list.InFlight, append(b, '}'))
	}
	return list, nil
}

// forgiving has no use for the news that a value was cut short, since that shows in its place.
type forgiving struct{ *jfr.Chunk }

func (forgiving) Fail(error) {}

// prepareReading finds a recording whose events the request may have. If that asks for it, it records the stacks of all goroutines.
func (h *handler) prepareReading(r *http.Request) (_ *flight.Recording, goroutines string, err error) {
	rec, err := find(r)
	if err == nil {
		err = h.checkDisclosure(rec.Options())
	}
	if err != nil || !r.URL.Query().Has("goroutines") || r.Method == http.MethodHead {
		return rec, "", err
	}
	wanted, err := strconv.ParseBool(cmp.Or(r.URL.Query().Get("goroutines"), "true"))
	if err != nil {
		return nil, "", fmt.Errorf("goroutines must be true or false: %w", err)
	}
	if wanted {
		goroutines, err = rec.RecordGoroutines()
	}
	return rec, goroutines, err
}
