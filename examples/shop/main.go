// Command shop is a small HTTP service that records itself. With no arguments it
// serves itself some requests on loopback, leaves shop.jfr and exits.
//
//	go run ./examples/shop
//	go run ./examples/shop -incident lock && go run ./cmd/eventgen explain shop.jfr
//	go run ./examples/shop -listen localhost:8080 -admin localhost:8081 -record dir=recordings -dumps dumps
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/eventgen/eventgen/instrument/slogevents"
	"github.com/eventgen/eventgen/runtime/control"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

var (
	listen = flag.String("listen", "", "serve on this `address` until interrupted")
	admin  = flag.String("admin", "", "serve /debug/flight/ on this `address`")
	dumps  = flag.String("dumps", "", "dump to this `folder` on a panic, and when a request takes over 500 ms")
	fault  = flag.String("incident", "", "have this `fault`: "+incidentNames())
	record = flight.Flag{Options: flight.Options{Name: "shop", Path: "shop.jfr", Trace: &flight.TraceOptions{CPU: true}}}
)

func main() {
	flag.Var(&record, "record", "how to record, as in path=shop.jfr,settings=prod.jfc or memory,maxsize=32MiB")
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	if _, isKnown := incidents[*fault]; !isKnown && *fault != "" {
		return fmt.Errorf("there is no incident %q; there are %s", *fault, incidentNames())
	}
	slog.SetDefault(slog.New(slogevents.Handler(slog.Default().Handler())))
	defer goruntime.Register()()
	rec, err := flight.Start(record.Options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rec.Stop()) }()
	defer rec.DumpOnPanic(*dumps)
	if *dumps != "" {
		done := func(path string, err error) { log.Println("a request was slow; dump:", path, err) }
		if _, err := rec.AddTrigger(flight.Trigger{Event: "shop.Request", Over: 500 * time.Millisecond, Dir: *dumps, Done: done}); err != nil {
			return err
		}
	}

	if *admin != "" {
		_, stop, err := serve("admin", *admin, http.StripPrefix("/debug/flight", control.Handler(control.Options{})))
		if err != nil {
			return err
		}
		defer stop()
	}
	interrupted, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	partnerURL, stopPartner, err := serve("", "127.0.0.1:0", http.HandlerFunc(partner))
	if err != nil {
		return err
	}
	defer stopPartner()
	if before := incidents[*fault].before; before != nil {
		before()
	}
	s := newShop(partnerURL, incidents[*fault])
	defer s.db.Close()
	url, stop, err := serve("shop", cmp.Or(*listen, "127.0.0.1:0"), s.handler())
	if err != nil {
		return err
	}
	defer stop()
	if beside := s.incident.beside; beside != nil {
		go beside(interrupted, s)
	}
	switch {
	case *listen != "":
	case *fault != "":
		return browse(url, 2, 6, "/checkout")
	default:
		return browse(url, 4, 100, "/", "/products", "/products", "/checkout", "/products", "/checkout", "/favicon.ico")
	}
	<-interrupted.Done()
	return nil
}

func serve(name, address string, handler http.Handler) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends with stop
	url = "http://" + listener.Addr().String()
	if name != "" {
		fmt.Println(name, "is at", url)
	}
	return url, func() { _ = server.Shutdown(context.Background()) }, nil
}
