// Package control is an HTTP handler that lists, configures, starts, stops and
// dumps recordings, lists the work in flight, shows counters and switches verbose logs.
//
//	mux.Handle("/debug/flight/", http.StripPrefix("/debug/flight", control.Handler(control.Options{})))
//
// A GET of its root lists what it does. It has no authentication, and a dump holds
// whatever the program records, so mount it where only operators can reach it.
package control

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/text/setting"
	"github.com/eventgen/eventgen/text/terminal"
)

// Options cap what requests can make the program hold.
type Options struct {
	// MaxRecordings is how many that requests have started can run, by default 2.
	MaxRecordings int
	// MaxSize is the largest ring that a request can start, and the most trace that it can have kept, by default 64 MiB.
	MaxSize int64
	// MaxDumps is how many downloads can be under way, by default 2.
	MaxDumps int
	// StopAny lets a request stop any recording in memory, and so discard it. By default
	// it can stop only those that requests have started.
	StopAny bool
	// AllowShow lets requests get the values of sensitive fields: start a recording with
	// sensitive=show, or download one that has them.
	AllowShow bool
	// HashKey is that of the recordings which requests start with sensitive=hash.
	HashKey []byte
}

type handler struct {
	options Options
	dumps   chan struct{}

	mu      sync.Mutex
	started []string // ids, which keep no stopped ring alive
}

const index = `GET  events                   the event types
GET  counters                 the counters and their values
GET  recordings               the recordings that are running
POST recordings               start one in memory: name=x,maxsize=32MiB,maxage=5m,sensitive=hash,trace=true,shop.Request#threshold=5ms
GET  recordings/ID            one recording, with its settings; a name serves for the ID
GET  recordings/ID/dump       download it; ?goroutines adds the stacks of all, which stops the world
GET  recordings/ID/inflight   the events that have begun and not ended; it also takes ?goroutines
POST recordings/ID/settings   change settings: shop.Request#threshold=5ms,shop.Query#enabled=false
POST recordings/ID/trace      keep the execution trace for eventgen explain: over=100ms,maxsize=64MiB,cpu=true; or off
POST recordings/ID/stop       stop one that a request started, and discard it
GET  verbose                  the verbose logs and their switches
POST verbose/NAME             switch events: ClassUnload=on,vm.Concurrent*=off
`

// Handler returns the handler, which expects its prefix to have been stripped. It
// takes no path from a request, and refuses a browser's writes from other sites.
func Handler(options Options) http.Handler {
	options.MaxRecordings, options.MaxSize = cmp.Or(options.MaxRecordings, 2), cmp.Or(options.MaxSize, 64<<20)
	h := &handler{options: options, dumps: make(chan struct{}, max(0, cmp.Or(options.MaxDumps, 2)))}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, index) })
	mux.Handle("GET /events", answer(listEvents))
	mux.Handle("GET /counters", answer(listCounters))
	mux.Handle("GET /recordings", answer(listRecordings))
	mux.Handle("POST /recordings", answer(h.start))
	mux.Handle("GET /recordings/{id}", onRecording(func(*flight.Recording, *http.Request) error { return nil }))
	mux.HandleFunc("GET /recordings/{id}/dump", h.dump)
	mux.Handle("GET /recordings/{id}/inflight", answer(h.listWork))
	mux.Handle("POST /recordings/{id}/settings", onRecording(configure))
	mux.Handle("POST /recordings/{id}/trace", onRecording(h.trace))
	mux.Handle("POST /recordings/{id}/stop", onRecording(h.stop))
	mux.Handle("GET /verbose", answer(listLogs))
	mux.Handle("POST /verbose/{name}", answer(switchLog))

	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const maxBody = 64 << 10
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		// The prefix may have been stripped with or without its last slash.
		r = r.Clone(r.Context())
		r.URL.Path, r.Body = "/"+strings.Trim(r.URL.Path, "/"), http.MaxBytesReader(w, r.Body, maxBody)
		if r.URL.RawPath != "" {
			r.URL.RawPath = "/" + strings.Trim(r.URL.RawPath, "/")
		}
		mux.ServeHTTP(w, r)
	}))
}

// A refusal is an error with a status other than 400.
type refusal struct {
	error
	status int
}

func refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	} else if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status = http.StatusRequestEntityTooLarge
	}
	http.Error(w, terminal.Safe(strings.ReplaceAll(err.Error(), "\n", "; ")), status)
}

// answer replies with JSON, or with an error in plain text.
func answer[T any](serve func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := serve(r)
		var data []byte
		if err == nil {
			data, err = json.MarshalIndent(result, "", "  ")
		}
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(terminal.SafeJSON(data), '\n')) // the client has gone
	}
}

// items returns the key=value items of the query and the body. Commas, line ends and ampersands
// separate them, so a plain curl -d will do. One that is escaped or in quotes belongs to the value.
func items(r *http.Request) ([]setting.Option, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	list, err := setting.SplitOptions(r.URL.RawQuery+"&"+string(body), ",&\n")
	for i, item := range list {
		key, badKey := url.QueryUnescape(item.Key)
		value, badValue := url.QueryUnescape(item.Value)
		if err := cmp.Or(badKey, badValue); err != nil {
			return nil, fmt.Errorf("write %% as %%25: %w", err)
		}
		if item.Value == "" { // curl --data-urlencode can escape the equals sign too
			key, value, _ = strings.Cut(key, "=")
		}
		if strings.ContainsAny(key, ",=\n") {
			return nil, fmt.Errorf("the key %q holds a separator", key)
		}
		list[i] = setting.Option{Key: strings.TrimSpace(key), Value: value}
	}
	return list, err
}
