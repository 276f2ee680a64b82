package fileset_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func open(t *testing.T, stdin io.Reader, paths ...string) *fileset.Set {
	t.Helper()
	set, err := fileset.Open(paths, stdin)
	tt.Check(t, err)
	t.Cleanup(func() { tt.Check(t, set.Close()) })
	return set
}

func isNumbered(e jfr.Event) bool { return strings.HasSuffix(e.Type.Name, ".Numbered") }

func chooseNumbered(*fileset.Chunk) (struct{}, func(jfr.Event) bool) { return struct{}{}, isNumbered }

// numbers returns the field n of the Numbered events, and checks that they come in order of time.
func numbers(t *testing.T, set *fileset.Set) (all []int) {
	t.Helper()
	var last int64
	for batch := range set.InOrder(chooseNumbered) {
		for i := range batch.Len() {
			e := batch.At(i)
			if e.Start() < last {
				t.Fatalf("event %d is out of order", e.Field("n").Int())
			}
			all, last = append(all, int(e.Field("n").Int())), e.Start()
		}
	}
	return all
}

// holds checks that the paths, in any order and also from standard input, give each
// number below n once.
func holds(t *testing.T, n int, paths ...string) fileset.Facts {
	t.Helper()
	check := func(set *fileset.Set) fileset.Facts {
		t.Helper()
		got := slices.Sorted(slices.Values(numbers(t, set)))
		if len(got) != n || len(slices.Compact(got)) != n || got[n-1] != n-1 {
			t.Fatalf("%d events for %d, from %v", len(got), n, paths)
		}
		return set.Facts()
	}
	reversed := slices.Clone(paths)
	slices.Reverse(reversed)
	check(open(t, nil, reversed...))
	check(open(t, bytes.NewReader(tt.Concat(t, reversed...)), "-"))
	return check(open(t, nil, paths...))
}

// repaired returns the path of a file's repair.
func repaired(t *testing.T, path string) string {
	var out bytes.Buffer
	for c, err := range jfr.Chunks(bytes.NewReader(tt.Concat(t, path))) {
		tt.Check(t, err)
		tt.Check(t, c.Repair(&out, nil))
	}
	return tt.Write(t, t.TempDir(), "repaired.jfr", out.String())
}
