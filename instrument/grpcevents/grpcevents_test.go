package grpcevents_test

import (
	"bytes"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	pb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/eventgen/eventgen/instrument/grpcevents"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestCallsAndStreamsAreRecordedOnBothSides(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{}))
	listener, server := tt.Must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer(grpc.StatsHandler(grpcevents.Handler()))
	pb.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }() // until GracefulStop
	conn := tt.Must(grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStatsHandler(grpcevents.Handler()), grpc.WithNoProxy()))
	client := pb.NewHealthClient(conn)

	tt.Must(client.Check(metadata.AppendToOutgoingContext(t.Context(), "traceparent", "00-ab000000000000000000000000000000-cd00000000000000-01"), &pb.HealthCheckRequest{}))
	_, err := client.Check(t.Context(), &pb.HealthCheckRequest{Service: "secret"})
	tt.Fails(t, err, "unknown service")
	stream := tt.Must(client.Watch(t.Context(), &pb.HealthCheckRequest{}))
	tt.Must(stream.Recv())
	tt.Eventually(t, "only the stream is in flight", func() bool { return len(tt.Must(rec.InFlight())) == 2 })
	tt.Equal(t, "method", tt.Must(rec.InFlight())[1].Field("method").Text(), "/grpc.health.v1.Health/Watch")
	tt.Check(t, conn.Close())
	server.GracefulStop()
	tt.Eventually(t, "all have ended", func() bool { return len(tt.Must(rec.InFlight())) == 0 })

	var file bytes.Buffer
	tt.Check(t, rec.Stop())
	tt.Check(t, rec.Dump(&file))
	tt.Equal(t, "a message or an error's text is recorded", strings.Contains(file.String(), "secret") || strings.Contains(file.String(), "unknown service"), false)
	var got []string
	for e, err := range flight.Read[grpcevents.EventCall](&file) {
		tt.Check(t, err)
		isCallers := e.GetTraceID() == [16]byte{0xab} && e.GetParentSpanID() == [8]byte{0xcd}
		got = append(got, fmt.Sprint(e.GetSide(), " ", strings.TrimPrefix(e.GetMethod(), "/grpc.health.v1.Health/"), " ", e.GetCode(), " ", e.GetSent(), e.GetReceived(), e.GetReceivedSize(), isCallers))
	}
	slices.Sort(got)
	tt.Equal(t, "calls", got, []string{
		"Client Check NotFound 1 0 0 false", "Client Check OK 1 1 7 false", "Client Watch Canceled 1 1 7 false",
		"Server Check NotFound 0 1 13 false", "Server Check OK 1 1 5 true", "Server Watch Canceled 1 1 5 false",
	})
}
