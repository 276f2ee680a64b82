package main

import (
	"context"
	"encoding/hex"
	"net/http"
	"strings"
)

// A real service would have its tracing library keep the span in the context.
type span struct {
	traceID [16]byte
	spanID  [8]byte
}

type spanKey struct{}

// withTrace reads the W3C header traceparent.
func withTrace(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if parts := strings.Split(r.Header.Get("Traceparent"), "-"); len(parts) == 4 {
			if ids, err := hex.DecodeString(parts[1] + parts[2]); err == nil && len(ids) == 24 {
				r = r.WithContext(context.WithValue(r.Context(), spanKey{}, span{[16]byte(ids), [8]byte(ids[16:])}))
			}
		}
		next(w, r)
	}
}

func traceOf(ctx context.Context) ([16]byte, [8]byte) {
	s, _ := ctx.Value(spanKey{}).(span)
	return s.traceID, s.spanID
}
