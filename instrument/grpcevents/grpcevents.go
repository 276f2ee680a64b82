// Package grpcevents records the calls that a program serves and makes with grpc-go. EVENTS.md in this folder lists the event.
//
//	server := grpc.NewServer(grpc.StatsHandler(grpcevents.Handler()))
//	client, err := grpc.NewClient(target, grpc.WithStatsHandler(grpcevents.Handler()))
package grpcevents

//go:generate go tool eventgen --out . --docs EVENTS.md

import (
	"context"
	"sync"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/eventgen/eventgen/instrument/internal/traceparent"
	"github.com/eventgen/eventgen/runtime/event"
)

// Handler records each call of a server or a client, and gives its context a trace id if that has none. It sends no metadata.
func Handler() stats.Handler { return new(handler) }

// Each handler is the key of its own calls in a context, so it must have a size.
type handler struct{ _ byte }

// A call has a lock, since a stream sends and receives on different goroutines, and may end on a third.
type call struct {
	mu    sync.Mutex
	event EventCall
}

func (*handler) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (*handler) HandleConn(context.Context, stats.ConnStats)                       {}

func (h *handler) TagRPC(ctx context.Context, info *stats.RPCTagInfo) context.Context {
	if !(EventCall{}).Enabled() {
		return context.WithValue(ctx, h, nil) // or a client's call would find that of the server
	}
	var header string
	if values := metadata.ValueFromIncomingContext(ctx, "traceparent"); len(values) == 1 {
		header = values[0]
	}
	ids, isNew := traceparent.Join(ctx, header)
	if isNew {
		ctx = event.WithTrace(ctx, ids.Trace, ids.Span)
	}
	c := new(call)
	c.event.SetTraceID(ids.Trace)
	c.event.SetSpanID(ids.Span)
	c.event.SetParentSpanID(ids.Parent)
	c.event.SetMethod(info.FullMethodName)
	return context.WithValue(ctx, h, c)
}

func (h *handler) HandleRPC(ctx context.Context, step stats.RPCStats) {
	c, ok := ctx.Value(h).(*call)
	if !ok {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e := &c.event; step := step.(type) {
	case *stats.Begin:
		if e.SetSide(SideServer); step.Client {
			e.SetSide(SideClient)
			e.SetParentSpanID([8]byte{})
		}
		e.Begin()
	case *stats.InPayload:
		e.SetReceived(e.GetReceived() + 1)
		e.SetReceivedSize(e.GetReceivedSize() + uint64(step.WireLength))
	case *stats.OutPayload:
		e.SetSent(e.GetSent() + 1)
		e.SetSentSize(e.GetSentSize() + uint64(step.WireLength))
	case *stats.End:
		if step.Error != nil {
			e.Keep()
		}
		e.SetCode(status.Code(step.Error).String())
		e.SetErrorText(step.Error)
		e.Commit()
	}
}
