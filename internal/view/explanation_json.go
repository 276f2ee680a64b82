package view

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/terminal"
)

type explanationJSON struct {
	Event         json.RawMessage `json:"event"`
	Summary       string          `json:"summary"`
	Parts         []partJSON      `json:"parts"`
	Within        []stepJSON      `json:"within,omitempty"`
	Circumstances []string        `json:"circumstances,omitempty"`
}

type partJSON struct {
	State    string        `json:"state"`
	Duration time.Duration `json:"duration"`
	Stack    *stackJSON    `json:"stack"`
	By       *causeJSON    `json:"by"`
	Function string        `json:"function,omitempty"`
	Times    int           `json:"times,omitempty"`
	During   string        `json:"during,omitempty"`
}

type causeJSON struct {
	Role      explain.Role    `json:"role"`
	Goroutine int64           `json:"goroutine,omitempty"`
	Function  string          `json:"function,omitempty"`
	Stack     *stackJSON      `json:"stack,omitempty"`
	Event     json.RawMessage `json:"event,omitempty"`
	Others    int             `json:"others,omitempty"`
	Suspects  []*stackJSON    `json:"suspects,omitempty"`
	Bytes     uint64          `json:"bytes,omitempty"`
	Parts     []partJSON      `json:"parts,omitempty"`
	Last      *causeJSON      `json:"last,omitempty"`
}

type stepJSON struct {
	Type           string        `json:"@type"`
	Texts          []string      `json:"texts,omitempty"`
	Offset         time.Duration `json:"offset"`
	Duration       time.Duration `json:"duration"`
	Count          int           `json:"count"`
	IsInFlight     bool          `json:"inFlight,omitempty"`
	ConnectionWait time.Duration `json:"connectionWait,omitempty"`
}

type stackJSON explain.Stack

func (s *stackJSON) MarshalJSON() ([]byte, error) {
	return spell.AppendJSONStack(nil, s.Frames, false), nil
}

// ExplainJSON writes a line for each explanation.
func ExplainJSON(w io.Writer, result explain.Result) error {
	for _, x := range result.Explanations {
		line := explanationJSON{Event: x.Event.JSON, Summary: verdict(x), Parts: partsJSON(x.Parts), Circumstances: circumstances(x)}
		for _, s := range x.Steps {
			line.Within = append(line.Within, stepJSON{s.First.Type, s.First.Texts, time.Duration(s.First.Start - x.Event.Start), s.Duration, s.Count, s.First.IsInFlight, s.ConnectionWait})
		}
		data, err := json.Marshal(line)
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n", terminal.SafeJSON(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func partsJSON(parts []*explain.Part) (list []partJSON) {
	for _, p := range parts {
		one := partJSON{State: p.State.String(), Duration: p.Duration, Stack: (*stackJSON)(p.Stack), Function: p.Stack.OwnFrame().Function, Times: p.Times}
		if p.During != nil {
			one.During = titleOf(p.During)
		}
		if by := p.By; by != nil {
			one.By = &causeJSON{
				Role: by.Role, Goroutine: by.Goroutine, Function: by.Function(), Stack: (*stackJSON)(by.Stack),
				Others: by.Others, Bytes: by.Bytes, Parts: partsJSON(by.Parts),
			}
			for _, s := range by.Suspects {
				one.By.Suspects = append(one.By.Suspects, (*stackJSON)(s))
			}
			if by.Event != nil {
				one.By.Event = by.Event.JSON
			}
			if by.Waker != 0 {
				one.By.Last = &causeJSON{Role: explain.Ended, Goroutine: by.Waker, Stack: (*stackJSON)(by.WakerStack)}
			}
		}
		list = append(list, one)
	}
	return list
}
