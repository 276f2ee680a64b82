package ahead

import (
	"os"
	"testing"
)

func TestLeavingALoopEndsTheWork(t *testing.T) {
	for last := range 100 {
		made, want, ended := 0, 0, false
		for n, err := range Joined(func(yield func(int, error) bool) {
			for yield(made, nil) {
				made++
			}
			ended = true
		}) {
			if n != want || err != nil {
				t.Errorf("got %d and %v; want %d", n, err, want)
			}
			if want++; n == last {
				break
			}
		}
		if !ended || made > last+1 {
			t.Fatalf("after item %d, the work reached item %d; ended is %v", last, made, ended)
		}
	}
}

func TestAPipeDoesNotSuit(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	if Suits(r) {
		t.Error("a loop would wait for the pipe's writer")
	}
}
