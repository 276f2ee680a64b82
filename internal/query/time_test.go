package query

import (
	"testing"
	"time"
	_ "time/tzdata"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

var berlin = tt.Must(time.LoadLocation("Europe/Berlin"))

func TestTimesAreTakenAsLogsPrintThem(t *testing.T) {
	at := time.Date(2027, 1, 2, 16, 4, 5, 0, berlin)
	now := at.Add(10 * time.Minute)
	for text, fraction := range map[string]time.Duration{
		"2027-01-02T15:04:05Z": 0, "2027-01-02t15:04:05.25z": 250e6, "2027-01-02 16:04:05,123": 123e6, "2027/01/02 16:04:05": 0,
		"2027/01/02 16:04:05.000001": 1000, "2027-01-02T15:04:05+0000": 0, "2027-01-02 10:04:05 -05:00": 0, "2027-01-02 16:04": -5e9,
		at.String(): 0, at.UTC().String(): 0, at.String() + " m=+0.000123": 0, at.In(time.FixedZone("", 19800)).String(): 0,
		"2027-01-02 16:04:05 CET": 0, "[02/Jan/2027:15:04:05 +0000]": 0, "Sat, 02 Jan 2027 15:04:05 GMT": 0,
		"1798902245": 0, "1798902245.5": 500e6, "1798902245123": 123e6, "1798902245000000007": 7, "10m": 0,
	} {
		if got, err := ParseTime(text, now); err != nil || !got.Equal(at.Add(fraction)) {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
}

func TestADoubtfulTimeFailsWithTheChoices(t *testing.T) {
	now := time.Date(2027, 12, 1, 0, 0, 0, 0, berlin)
	for text, parts := range map[string][]string{
		"2027-10-31 02:30":        {"repeats", "2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00"},
		"2027-03-28 02:30":        {"skips", "2027-03-28T02:30:00+01:00 or 2027-03-28T02:30:00+02:00"},
		"2027-01-02 15:04:05 IST": {"give the offset"},
		"2027-02-30":              {"out of range"},
		"20270102":                {"is not a time"},
	} {
		_, err := ParseTime(text, now)
		tt.Fails(t, err, parts...)
	}
}

func FuzzParseTime(f *testing.F) {
	f.Add("2027-10-31 02:30:00,5 +0200 CEST m=+1.5")
	f.Add("1798902245123")
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Date(2027, 12, 1, 0, 0, 0, 0, berlin)
		first, err := ParseTime(text, now)
		if err != nil || first.UTC().Year() < 0 || first.UTC().Year() > 9999 {
			return
		}
		if again, err := ParseTime(first.UTC().String(), now); err != nil || !again.Equal(first) {
			t.Errorf("%v reads back as %v, %v", first, again, err)
		}
	})
}
