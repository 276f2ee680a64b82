// Package setting parses and prints the values of event settings, for catalogs
// and for recordings alike.
package setting

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// The names of the settings.
const (
	Enabled    = "enabled"
	Threshold  = "threshold"
	StackTrace = "stackTrace"
	Period     = "period"
	Throttle   = "throttle"
	Cutoff     = "cutoff"
	Level      = "level"
	Retain     = "retain"
)

// Names lists the settings.
var Names = []string{Enabled, Threshold, StackTrace, Period, Throttle, Cutoff, Level, Retain}

// Infinity is the timespan that is never reached.
const Infinity = time.Duration(math.MaxInt64)

// Normalize checks the value of a setting, and spells it as the JDK does.
func Normalize(name, value string) (string, error) {
	value = strings.TrimSpace(value)
	switch name {
	case Enabled, StackTrace, Retain:
		if lower := strings.ToLower(value); lower == "true" || lower == "false" {
			return lower, nil
		}
		return "", fmt.Errorf("%q is neither true nor false", value)
	case Threshold, Cutoff:
		d, err := ParseTimespan(value)
		return FormatTimespan(d), err
	case Period:
		s, err := ParseSchedule(value)
		if s.Interval > 0 {
			value = FormatTimespan(s.Interval)
		} else if s == (Schedule{}) && value != "infinity" {
			value = FormatTimespan(0)
		}
		return value, err
	case Throttle:
		r, err := ParseRate(value)
		return r.String(), err
	}
	return value, nil
}

var units = []struct {
	name string
	size time.Duration
}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"us", time.Microsecond}, {"ns", 1}}

// ParseTimespan reads a duration in Go's spelling, such as "1.5s", or in the
// JDK's, such as "20 ms", "2 d" and "infinity".
func ParseTimespan(s string) (time.Duration, error) {
	const maxWords = 12
	if s == "infinity" {
		return Infinity, nil
	}
	// A space may stand beside a unit, but "1 5 ms" is not 15 ms.
	text, scale, split := "", time.Duration(1), false
	words := strings.Fields(s)
	for _, word := range words[:min(len(words), maxWords)] {
		const digits = "0123456789."
		split = split || strings.TrimRight(text, digits) != text && strings.TrimLeft(word, digits) != word
		text += word
	}
	if number, ok := strings.CutSuffix(text, "d"); ok && !strings.ContainsAny(number, "hms") {
		text, scale = number+"h", 24
	}
	d, err := time.ParseDuration(text)
	if err != nil || split || len(words) > maxWords || d < 0 || d > Infinity/scale {
		return 0, fmt.Errorf(`%q is not a duration such as "10 ms", "1.5s" or "infinity"`, s)
	}
	return d * scale, nil
}

// FormatTimespan prints a duration in the largest unit that holds it exactly.
func FormatTimespan(d time.Duration) string {
	if d == Infinity {
		return "infinity"
	}
	for _, unit := range units {
		if d != 0 && d%unit.size == 0 {
			return fmt.Sprintf("%d %s", d/unit.size, unit.name)
		}
	}
	return "0 ns"
}

// A Schedule says when a periodic event fires. The zero value is never.
type Schedule struct {
	Begin, End bool // of each chunk
	Interval   time.Duration
}

// ParseSchedule reads the value of a period.
func ParseSchedule(s string) (Schedule, error) {
	switch s {
	case "beginChunk":
		return Schedule{Begin: true}, nil
	case "endChunk":
		return Schedule{End: true}, nil
	case "everyChunk":
		return Schedule{Begin: true, End: true}, nil
	case "infinity":
		return Schedule{}, nil
	}
	d, err := ParseTimespan(s)
	if err != nil {
		return Schedule{}, fmt.Errorf(`%q is not beginChunk, endChunk, everyChunk or a duration such as "1 s"`, s)
	}
	if d == 0 { // as for the JDK
		return Schedule{}, nil
	}
	return Schedule{Interval: max(d, time.Millisecond)}, nil
}

// A Rate is a number of events in a time. The zero value is no limit.
type Rate struct {
	Count int64
	Per   time.Duration
}

// ParseRate reads the value of a throttle: "off", a rate such as "100/s", or the
// time between two events.
func ParseRate(s string) (Rate, error) {
	if s == "off" {
		return Rate{}, nil
	}
	if count, per, ok := strings.Cut(s, "/"); ok {
		n, err := strconv.ParseInt(strings.TrimSpace(count), 10, 32)
		for _, unit := range units {
			if err == nil && n >= 0 && strings.TrimSpace(per) == unit.name {
				return Rate{n, unit.size}, nil
			}
		}
	} else if d, err := ParseTimespan(s); err == nil && d > 0 && d != Infinity {
		return Rate{1, d}, nil
	}
	return Rate{}, fmt.Errorf(`%q is not "off" or a rate such as "100/s"`, s)
}

func (r Rate) String() string {
	if r.Per == 0 {
		return "off"
	}
	per := FormatTimespan(r.Per)
	if unit, ok := strings.CutPrefix(per, "1 "); ok {
		return fmt.Sprintf("%d/%s", r.Count, unit)
	}
	return per
}
