package query

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// loggedTime has the date, the time of day, the offset and the zone's name. The last
	// part is the monotonic reading that time.Time.String adds.
	loggedTime = regexp.MustCompile(`^(\d{4}[-/]\d\d[-/]\d\d)(?:[T ] *(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?))? ?(Z|[-+]\d\d(?::?\d\d)?)?(?: ?([A-Z]{3,5}|[-+]\d+))?(?: M=[-+][\d.]+)?$`)
	// unixTime is in seconds from 1973 on, or in smaller units from 2001 on.
	unixTime = regexp.MustCompile(`^@?(\d{9,10}|\d{13}|\d{16}|\d{19})(?:[.,](\d+))?$`)
)

// ParseTime reads a time as logs print it, or a duration, which counts back from now. A
// time with no offset is in now's location.
func ParseTime(s string, now time.Time) (time.Time, error) {
	text := strings.ToUpper(strings.Trim(s, " []"))
	if parts := unixTime.FindStringSubmatch(text); parts != nil {
		whole := min(10, len(parts[1]))
		seconds, _ := strconv.ParseInt(parts[1][:whole], 10, 64) // the pattern admits only digits
		nanos, _ := strconv.ParseInt((parts[1][whole:] + parts[2] + "000000000")[:9], 10, 64)
		return time.Unix(seconds, nanos), nil
	}
	if parts := loggedTime.FindStringSubmatch(text); parts != nil {
		t, err := parseLogged(parts[1], parts[2], parts[3], parts[4], now.Location())
		if err != nil {
			err = fmt.Errorf("%q: %w", s, err)
		}
		return t, err
	}
	for _, layout := range []string{"02/Jan/2006:15:04:05 -0700", time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	if ago, err := parseDuration(s); err == nil {
		return now.Add(-ago.Abs()), nil
	}
	return time.Time{}, fmt.Errorf(`%q is not a time such as "2027-01-02T15:04:05Z", "2027-01-02 15:04" or "1798902245", or an age such as "10m"`, s)
}

func parseLogged(date, clock, offset, zone string, local *time.Location) (time.Time, error) {
	text := strings.ReplaceAll(date, "/", "-") + " " + cmp.Or(clock, "00:00")
	if strings.Count(text, ":") == 1 {
		text += ":00"
	}
	if offset == "Z" || offset == "" && (zone == "UTC" || zone == "GMT") {
		offset = "+00"
	}
	if offset != "" {
		return time.Parse(time.DateTime+"-0700", text+(strings.ReplaceAll(offset, ":", "") + "00")[:5])
	}
	wall, err := time.Parse(time.DateTime, text)
	if err != nil {
		return wall, err
	}
	all, valid := readings(wall, local)
	if zone != "" {
		valid = slices.DeleteFunc(valid, func(t time.Time) bool { return t.Format("MST") != zone })
	}
	switch {
	case len(valid) == 1 || len(valid) > 1 && clock == "":
		return valid[0], nil
	case len(valid) > 1:
		return wall, fmt.Errorf("daylight saving repeats that hour: write %s", choices(all))
	case zone != "":
		return wall, fmt.Errorf("%s is not the local zone at that time, and such names are ambiguous: give the offset, as in +0100", zone)
	case clock == "": // the day begins as the clocks go forward
		return all[0], nil
	}
	return wall, fmt.Errorf("daylight saving skips that hour: write %s", choices(all))
}

// readings returns what a wall clock's time means at the offsets before and after any
// change of the clocks near it, and those readings that are really in force.
func readings(wall time.Time, local *time.Location) (all, valid []time.Time) {
	for _, days := range []int{-2, 2} {
		name, offset := wall.AddDate(0, 0, days).In(local).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second).In(time.FixedZone(name, offset))
		if slices.ContainsFunc(all, t.Equal) {
			continue
		}
		all = append(all, t)
		if _, inForce := t.In(local).Zone(); inForce == offset {
			valid = append(valid, t)
		}
	}
	return all, valid
}

func choices(times []time.Time) string {
	var texts []string
	for _, t := range times {
		texts = append(texts, t.Format(time.RFC3339Nano))
	}
	return strings.Join(texts, " or ")
}
