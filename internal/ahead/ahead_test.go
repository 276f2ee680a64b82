package ahead

import (
	"os"
	"testing"
)

func TestLeavingALoopEndsTheWork(t *testing.T) {
	ended, want := false, 0
	for n := range Joined(func(yield func(int, error) bool) {
		defer func() { ended = true }()
		for n := 0; yield(n, nil); n++ {
			continue
		}
	}) {
		if n != want {
			t.Errorf("got %d; want %d", n, want)
		}
		if want++; want == 100 {
			break
		}
	}
	if !ended {
		t.Error("the work goes on")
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
