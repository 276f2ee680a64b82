package control

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/eventgen/eventgen/runtime/flight"
)

func isTraceOption(key string) bool {
	first, _, _ := strings.Cut(key, ".")
	return strings.EqualFold(first, "trace")
}

// limitTrace gives options, which may be nil, the handler's size by default.
func (h *handler) limitTrace(options *flight.TraceOptions) error {
	if options == nil {
		return nil
	}
	if options.MaxSize = cmp.Or(options.MaxSize, min(64<<20, h.options.MaxSize)); options.MaxSize > h.options.MaxSize {
		return fmt.Errorf("the trace's maxsize must be from 64 KiB to %d bytes", h.options.MaxSize)
	}
	return nil
}

func (h *handler) trace(rec *flight.Recording, r *http.Request) error {
	list, err := items(r)
	if err != nil {
		return err
	}
	if len(list) == 1 && list[0].Key == "off" {
		rec.StopTrace()
		return nil
	}
	flag := flight.Flag{Options: flight.Options{Trace: new(flight.TraceOptions)}}
	for _, item := range list {
		if item.Key = "trace." + item.Key; strings.Contains(item.Key, "#") {
			return errors.New("a trace takes over, maxsize, cpu and events, and no settings")
		}
		if err := flag.Set(item.String()); err != nil {
			return err
		}
	}
	if err := h.limitTrace(flag.Options.Trace); err != nil {
		return err
	}
	if _, err = rec.Trace(*flag.Options.Trace); errors.Is(err, flight.ErrTraced) {
		return refuse(http.StatusConflict, "%w: send off first", err)
	}
	return err
}
