package control

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

type recording struct {
	ID          string                       `json:"id"`
	Name        string                       `json:"name"`
	Kind        string                       `json:"kind"`
	Started     time.Time                    `json:"started"`
	Labels      map[string]string            `json:"labels"`
	MaxSize     int64                        `json:"maxSize,omitempty"`
	Sensitive   flight.Disclosure            `json:"sensitive"`
	Buffers     string                       `json:"buffers"`
	Traced      bool                         `json:"traced"`
	Events      uint64                       `json:"events"`
	Overwritten uint64                       `json:"overwritten"`
	Throttled   uint64                       `json:"throttled"`
	Lost        map[flight.Cause]uint64      `json:"lost"`
	Error       string                       `json:"error,omitempty"`
	Settings    map[string]map[string]string `json:"settings,omitempty"`
}

func describe(rec *flight.Recording, settings flight.Settings) recording {
	options, stats := rec.Options(), rec.Stats()
	d := recording{
		ID: rec.ID(), Name: options.Name, Kind: options.Kind(), Started: stats.Started, Labels: options.Labels, MaxSize: options.MaxSize, Sensitive: options.Sensitive,
		Buffers: stats.Buffers, Traced: rec.IsTraced(), Events: stats.Events, Overwritten: stats.Overwritten, Throttled: stats.Throttled,
		Lost: map[flight.Cause]uint64{}, Settings: map[string]map[string]string{},
	}
	for _, loss := range stats.Losses {
		d.Lost[loss.Cause] = loss.Count
	}
	if stats.Err != nil {
		d.Error = stats.Err.Error()
	}
	for _, s := range settings {
		if d.Settings[s.Event] == nil {
			d.Settings[s.Event] = map[string]string{}
		}
		d.Settings[s.Event][s.Name] = s.Value
	}
	return d
}

func listRecordings(*http.Request) ([]recording, error) {
	list := []recording{}
	for _, rec := range flight.Recordings() {
		list = append(list, describe(rec, nil))
	}
	return list, nil
}

func find(r *http.Request) (*flight.Recording, error) {
	id := r.PathValue("id")
	all := flight.Recordings()
	if i := slices.IndexFunc(all, func(rec *flight.Recording) bool { return rec.ID() == id }); i >= 0 {
		return all[i], nil
	}
	found := slices.DeleteFunc(all, func(rec *flight.Recording) bool { return rec.Options().Name != id })
	switch len(found) {
	case 0:
		return nil, refuse(http.StatusNotFound, "no recording has the id or name %q", id)
	case 1:
		return found[0], nil
	}
	return nil, refuse(http.StatusConflict, "%d recordings have the name %q: give an id", len(found), id)
}

// onRecording acts on the recording in the path, and answers with its state.
func onRecording(act func(*flight.Recording, *http.Request) error) http.Handler {
	return answer(func(r *http.Request) (recording, error) {
		rec, err := find(r)
		if err == nil {
			err = act(rec, r)
		}
		if err != nil {
			return recording{}, err
		}
		return describe(rec, rec.Settings()), nil
	})
}

func configure(rec *flight.Recording, r *http.Request) error {
	list, err := items(r)
	if err != nil {
		return err
	}
	if len(list) == 0 {
		return errors.New("give settings in the body, as in shop.Request#threshold=5ms")
	}
	var settings flight.Settings
	for _, item := range list {
		more, err := flight.ParseSettings(strings.TrimSuffix(item.Key+"="+item.Value, "="))
		if err != nil {
			return err
		}
		settings = append(settings, more...)
	}
	return rec.Configure(settings)
}

func (h *handler) stop(rec *flight.Recording, _ *http.Request) error {
	h.mu.Lock()
	mayStop := h.options.StopAny || slices.Contains(h.started, rec.ID())
	h.mu.Unlock()
	switch {
	case rec.Options().Kind() != jfr.InMemory:
		return refuse(http.StatusForbidden, "only the program can stop a recording on disk")
	case !mayStop:
		return refuse(http.StatusForbidden, "only the program can stop a recording that it has started, unless it sets control.Options.StopAny")
	}
	_ = rec.Stop() // the answer shows its errors and losses
	return nil
}

func (h *handler) checkDisclosure(options flight.Options) error {
	if options.Sensitive == flight.Show && !h.options.AllowShow {
		return refuse(http.StatusForbidden, "a request cannot get the values of sensitive fields, unless the program sets control.Options.AllowShow")
	}
	return nil
}

func (h *handler) start(r *http.Request) (recording, error) {
	list, err := items(r)
	if err != nil {
		return recording{}, err
	}
	texts := make([]string, len(list))
	for i, item := range list {
		key := item.Key
		texts[i] = item.String()
		if key == "label.pid" {
			return recording{}, errors.New("a request cannot give the label pid, which says whose recording it is")
		}
		if !strings.Contains(key, "#") && !strings.HasPrefix(key, "label.") && !isTraceOption(key) && !slices.Contains([]string{"name", "maxsize", "maxage", "sensitive"}, strings.ToLower(key)) {
			return recording{}, fmt.Errorf("a request cannot give %q; it can give name, maxsize, maxage, sensitive, trace, label.KEY and event#setting", key)
		}
	}
	flag := flight.Flag{Options: flight.Options{MaxSize: min(16<<20, h.options.MaxSize), HashKey: h.options.HashKey}}
	if err := flag.Set(strings.Join(texts, ",")); err != nil {
		return recording{}, err
	}
	if size := flag.Options.MaxSize; size == 0 || size > h.options.MaxSize {
		return recording{}, fmt.Errorf("maxsize must be from 64 KiB to %d bytes", h.options.MaxSize)
	}

	if err := cmp.Or(h.checkDisclosure(flag.Options), h.limitTrace(flag.Options.Trace)); err != nil {
		return recording{}, err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	running := flight.Recordings()
	h.started = slices.DeleteFunc(h.started, func(id string) bool {
		return !slices.ContainsFunc(running, func(rec *flight.Recording) bool { return rec.ID() == id })
	})
	if len(h.started) >= h.options.MaxRecordings {
		return recording{}, refuse(http.StatusTooManyRequests, "requests have started %d recordings, which is the limit: stop one first", len(h.started))
	}
	if name := flag.Options.Name; name != "" && slices.ContainsFunc(running, func(rec *flight.Recording) bool { return rec.Options().Name == name }) {
		return recording{}, refuse(http.StatusConflict, "a recording has the name %q already", name)
	}
	rec, err := flight.Start(flag.Options)
	if err != nil {
		return recording{}, err
	}
	h.started = append(h.started, rec.ID())
	return describe(rec, rec.Settings()), nil
}
