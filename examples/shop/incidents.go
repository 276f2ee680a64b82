package main

import (
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// An incident is a fault that the shop can have on purpose, for eventgen explain to find.
type incident struct {
	// before runs first, inCheckout within each checkout, and beside for as long as the shop does. Each may be nil.
	before     func()
	inCheckout func(context.Context, *shop) error
	beside     func(context.Context, *shop)
}

var incidents = map[string]incident{
	"lock":       {beside: syncInventory},
	"pool":       {beside: exportOrders},
	"downstream": {inCheckout: checkFraud},
	"alloc":      {before: func() { allProducts() }, inCheckout: recommend},
	"cpu":        {inCheckout: findBestDiscount},
	"goroutines": {inCheckout: priceCart, beside: warmCache},
}

func incidentNames() string { return strings.Join(slices.Sorted(maps.Keys(incidents)), ", ") }

// syncInventory holds the lock that each checkout needs, while it asks the warehouses.
func syncInventory(ctx context.Context, s *shop) {
	for ctx.Err() == nil {
		s.inventory.Lock()
		for range 4 {
			_ = s.ask(ctx, "/warehouse?delay=100ms") // the next round tries again
		}
		s.inventory.Unlock()
		time.Sleep(20 * time.Millisecond)
	}
}

// exportOrders keeps all of the pool's connections, also while it does other work.
func exportOrders(ctx context.Context, s *shop) {
	var wg sync.WaitGroup
	for range poolSize {
		wg.Go(func() {
			for ctx.Err() == nil {
				exportBatch(ctx, s)
			}
		})
	}
	wg.Wait()
}

func exportBatch(ctx context.Context, s *shop) {
	if conn, err := s.db.Conn(ctx); err == nil {
		defer conn.Close()
		time.Sleep(200 * time.Millisecond)
	}
}

// checkFraud calls a service that has become slow.
func checkFraud(ctx context.Context, s *shop) error { return s.ask(ctx, "/fraud?delay=400ms") }

// The products refer to each other, so each cycle of the collector has much to trace.
type product struct{ related [6]*product }

var allProducts = sync.OnceValue(func() []*product {
	all := make([]*product, 400_000)
	for i := range all {
		all[i] = new(product)
		for j := range all[i].related {
			all[i].related[j] = all[rand.IntN(i+1)]
		}
	}
	return all
})

var scratch atomic.Pointer[[]byte]

// recommend takes a fresh buffer for each product that it looks at.
func recommend(context.Context, *shop) error {
	for range allProducts()[:2000] {
		scratch.Store(new(make([]byte, 128<<10)))
	}
	return nil
}

var bestDiscount atomic.Uint64

// findBestDiscount tries every combination of coupons.
func findBestDiscount(context.Context, *shop) error {
	best := uint64(1)
	for began := time.Now(); time.Since(began) < 400*time.Millisecond; {
		for range 100_000 {
			best = best*6364136223846793005 | 1
		}
	}
	bestDiscount.Store(best)
	return nil
}

// warmCache starts far more goroutines than there are processors.
func warmCache(ctx context.Context, _ *shop) {
	var wg sync.WaitGroup
	for range 10 * runtime.GOMAXPROCS(0) {
		wg.Go(func() { renderThumbnails(ctx) })
	}
	wg.Wait()
}

// priceCart runs for longer than one turn on a processor, and so has to queue for the next.
func priceCart(context.Context, *shop) error {
	for began := time.Now(); time.Since(began) < 30*time.Millisecond; {
		continue
	}
	return nil
}

func renderThumbnails(ctx context.Context) {
	for pixels := uint64(1); ctx.Err() == nil && pixels != 0; {
		for range 100_000 {
			pixels = pixels*6364136223846793005 | 1
		}
	}
}

// ask calls the shop's partner.
func (s *shop) ask(ctx context.Context, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.partner+path, nil)
	if err != nil {
		return err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// partner plays other companies' services.
func partner(_ http.ResponseWriter, r *http.Request) {
	delay, _ := time.ParseDuration(r.FormValue("delay")) // or none
	time.Sleep(delay)
}
