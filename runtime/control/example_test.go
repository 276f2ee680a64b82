package control_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/eventgen/eventgen/runtime/control"
)

func ExampleHandler() {
	admin := http.NewServeMux()
	admin.Handle("/debug/flight/", http.StripPrefix("/debug/flight", control.Handler(control.Options{})))

	answer := httptest.NewRecorder()
	admin.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/debug/flight/recordings", nil))
	fmt.Print(answer.Code, " ", answer.Body)
	// Output: 200 []
}
