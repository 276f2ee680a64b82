package store

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/eventgen/eventgen/runtime/internal/tracing"
	"github.com/eventgen/eventgen/text/names"
)

// A fileName reads eventgen-20270102T150405.000000000Z-ID.jfr, with -crash after
// the ID if the process ended there, -retained- and a series, or -trace- and the microseconds of the slowest events that it explains.
type fileName struct {
	start  time.Time
	id     string
	crash  bool
	series string // of a retained type
	// slowest counts only for a file of the trace.
	isTrace bool
	slowest tracing.Slowest
	suffix  string // after .jfr, for a file that is being written
}

const (
	partSuffix      = ".part"
	temporarySuffix = ".tmp"
	timeLayout      = "20060102T150405.000000000Z"
	// IDLength is that of a recording's id.
	IDLength = 12
)

func (n fileName) String() string {
	kind := ""
	if n.series != "" {
		kind = "-retained-" + n.series
	} else if n.isTrace {
		kind = fmt.Sprintf("-trace-%d-%d", n.slowest.Brief.Microseconds(), n.slowest.Long.Microseconds())
	} else if n.crash {
		kind = "-crash"
	}
	return "eventgen-" + n.start.UTC().Format(timeLayout) + "-" + n.id + kind + ".jfr" + n.suffix
}

// seriesOf spells an event's full name so that any file system takes it, and tells it from all others.
func seriesOf(event string) string {
	const maxLength = 40
	plain := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, names.Short(event))
	return fmt.Sprintf("%.*s_%08x", maxLength, plain, crc32.ChecksumIEEE([]byte(event)))
}

func (n fileName) with(suffix string) fileName {
	n.suffix = suffix
	return n
}

// ofCrash changes nothing in the name of a series.
func (n fileName) ofCrash() fileName {
	n.crash = true
	return n
}

func parseFileName(name string) (fileName, bool) {
	stem, suffix, _ := strings.Cut(name, ".jfr")
	parts := strings.Split(stem, "-")
	if len(parts) < 3 || len(parts[2]) != IDLength || suffix != "" && suffix != partSuffix && suffix != temporarySuffix {
		return fileName{}, false
	}
	start, err := time.Parse(timeLayout, parts[1])
	n := fileName{start: start, id: parts[2], crash: len(parts) == 4, suffix: suffix}
	if len(parts) > 5 && parts[3] == "trace" {
		duration := func(text string) time.Duration {
			micros, _ := strconv.ParseUint(text, 10, 53) // or else the name does not come out the same
			return time.Duration(micros) * time.Microsecond
		}
		n.isTrace, n.slowest = true, tracing.Slowest{Brief: duration(parts[4]), Long: duration(parts[5])}
	} else if len(parts) > 4 {
		n.series = parts[4]
	}
	return n, err == nil && n.String() == name
}

// limits say how much a folder keeps.
type limits struct {
	size int64
	age  time.Duration
}

func (l limits) widen(other limits) limits {
	return limits{max(l.size, other.size), max(l.age, other.age)}
}

// A lease names the file that a recording keeps locked for as long as it uses a folder. The name
// holds all that others need to know, so the file can be empty, and fits on a full volume.
type lease struct {
	id string
	limits
	// client tells apart the hosts that share a network volume, and is 0 on any other.
	client uint32
}

const leaseFormat = ".eventgen-%12s-%d-%d-%x.lock"

func (l lease) String() string { return fmt.Sprintf(leaseFormat, l.id, l.size, int64(l.age), l.client) }

func parseLease(name string) (l lease, ok bool) {
	_, err := fmt.Sscanf(name, leaseFormat, &l.id, &l.size, &l.age, &l.client)
	return l, err == nil && l.String() == name
}
