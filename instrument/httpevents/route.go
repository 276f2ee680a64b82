package httpevents

import (
	"context"
	"net/http"
	"strings"
)

// Route tells a [Handler] further out of the pattern that mux finds. It is for a mux behind handlers that
// copy the request, as http.TimeoutHandler does and any that adds to the context.
func Route(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if x, ok := r.Context().Value(exchangeKey{}).(*exchange); ok {
			x.pattern.Store(new(patternIn(mux, r)))
			defer func() {
				if hasPattern(r) { // from a mux further in
					x.pattern.Store(new(r.Pattern))
				}
			}()
		}
		mux.ServeHTTP(w, r)
	})
}

// hasPattern is false for CONNECT, for which a mux may give the path.
func hasPattern(r *http.Request) bool { return r.Pattern != "" && r.Method != http.MethodConnect }

func patternIn(mux *http.ServeMux, r *http.Request) (pattern string) {
	if r.Method != http.MethodConnect { // for which a mux may give the path
		_, pattern = mux.Handler(r)
	}
	return pattern
}

// routeOf takes the method from a pattern.
func routeOf(pattern string) string {
	if i := strings.IndexAny(pattern, " \t"); i >= 0 {
		return strings.TrimLeft(pattern[i:], " \t")
	}
	return pattern
}

type exchangeKey struct{}

// A finder is a context that leads to its exchange.
type finder struct {
	context.Context
	exchange *exchange
}

func (f *finder) Value(key any) any {
	if key == (exchangeKey{}) {
		return f.exchange
	}
	return f.Context.Value(key)
}
