// Command shop is a small HTTP service that records itself. With no arguments it
// serves itself some requests on loopback, leaves shop.jfr and exits.
//
//	go run ./examples/shop
//	go run ./examples/shop -listen localhost:8080 -admin localhost:8081 -record dir=recordings -dumps dumps
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/eventgen/eventgen/runtime/control"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

var (
	listen = flag.String("listen", "", "serve on this `address` until interrupted")
	admin  = flag.String("admin", "", "serve /debug/flight/ on this `address`")
	dumps  = flag.String("dumps", "", "dump to this `folder` on a panic, and when a request takes over 500 ms")
	record = flight.Flag{Options: flight.Options{Name: "shop", Path: "shop.jfr"}}
)

func main() {
	flag.Var(&record, "record", "how to record, as in path=shop.jfr,settings=prod.jfc or memory,maxsize=32MiB")
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	event.SetTraceExtractor(traceOf)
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
	url, stop, err := serve("shop", cmp.Or(*listen, "127.0.0.1:0"), newShop())
	if err != nil {
		return err
	}
	defer stop()
	if *listen == "" {
		return browse(url)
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
	fmt.Println(name, "is at", url)
	return url, func() { _ = server.Shutdown(context.Background()) }, nil
}
