package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
)

// browse plays a few customers.
func browse(url string, customers, visits int, paths ...string) error {
	errs := make([]error, customers)
	var wg sync.WaitGroup
	for customer := range customers {
		wg.Go(func() {
			for visit := 0; visit < visits && errs[customer] == nil; visit++ {
				errs[customer] = get(url+paths[visit%len(paths)], []string{"acme", "globex"}[customer%2])
			}
		})
	}
	wg.Wait()
	fmt.Println("served", customers*visits, "requests")
	return errors.Join(errs...)
}

func get(url, tenant string) error {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Tenant", tenant)
	request.Header.Set("Traceparent", fmt.Sprintf("00-%016x%016x-%016x-01", rand.Uint64(), rand.Uint64(), rand.Uint64()))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
