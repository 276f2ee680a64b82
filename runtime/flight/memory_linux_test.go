package flight_test

import (
	"strconv"
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

func TestARingsMemoryIsBoundedWhateverIsCommitted(t *testing.T) {
	tt.PlainOnly(t)
	const size = 32 // MiB
	program := tt.Build(t, "./internal/testtools/hoard")
	for load := range strings.FieldsSeq(tt.Run(t, "", program)) {
		resident := tt.Must(strconv.Atoi(strings.TrimSpace(tt.Run(t, "", program, load, strconv.Itoa(size), "1s"))))
		if resident > 2*size+16 {
			t.Errorf("with %s, a ring of %d MiB has the process take %d", load, size, resident)
		}
	}
}
