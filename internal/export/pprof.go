package export

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/google/pprof/profile"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/terminal"
)

// Pprof writes a profile of the events' stack traces. Each sample is labelled
// with its event type, and an event with no stack has that type for its only frame.
// weight is "count", "duration" or the path of a field that holds a number.
func Pprof(w io.Writer, q *query.Query, weight string) error {
	field := weight
	if weight == "count" {
		field = ""
	}
	from, err := q.Profile(field)
	if err != nil {
		return err
	}
	p := newPprofWriter(weight, &profile.ValueType{Type: "count", Unit: "count"})
	scale, fraction := scaleFor(from.Samples)
	if field != "" {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: field, Unit: cmp.Or(fraction, from.Unit, "count")})
	}
	if fraction != "" {
		p.Comments = append(p.Comments, fmt.Sprintf("%s is in %s, since a profile holds whole numbers", terminal.Safe(field), fraction))
	}
	sampled := map[string]bool{}
	for _, s := range from.Samples {
		p.add(s, scale)
		sampled[s.Type] = sampled[s.Type] || s.Sampled
		p.TimeNanos, p.DurationNanos = from.From, from.To-from.From
	}
	for _, remark := range view.ExportRemarks(new(q.Facts()), sampled) {
		p.Comments = append(p.Comments, terminal.Safe(remark))
	}
	return p.Write(w)
}

// scaleFor returns what to multiply totals by, so that rounding them loses no more than a
// millionth of their sum, and the name of the unit that this gives.
func scaleFor(samples []*query.Sample) (scale float64, fraction string) {
	sum, whole := 0.0, true
	for _, s := range samples {
		sum, whole = sum+math.Abs(float64(s.Integers)+s.Floats), whole && s.Floats == math.Round(s.Floats)
	}
	scale = 1
	for _, smaller := range []string{"thousandths", "millionths", "billionths", "trillionths"} {
		if !whole && sum*scale < 1e6 {
			scale, fraction = scale*1000, smaller
		}
	}
	return scale, fraction
}

type pprofWriter struct {
	*profile.Profile
	locations map[jfr.Frame]*profile.Location
	functions map[jfr.Frame]*profile.Function
}

func newPprofWriter(byDefault string, types ...*profile.ValueType) *pprofWriter {
	// With symbols given, pprof does not look for the binary.
	mapping := []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	return &pprofWriter{&profile.Profile{SampleType: types, DefaultSampleType: byDefault, Mapping: mapping}, map[jfr.Frame]*profile.Location{}, map[jfr.Frame]*profile.Function{}}
}

func (p *pprofWriter) add(s *query.Sample, scale float64) {
	total := s.Integers
	if s.Floats != 0 || scale != 1 {
		const most = math.MaxInt64 - 1023 // the greatest float64 in the range
		total = int64(max(-most, min(most, math.Round((float64(s.Integers)+s.Floats)*scale))))
	}
	sample := &profile.Sample{Value: []int64{int64(s.Weight), total}[:len(p.SampleType)], Label: map[string][]string{"event": {s.Type}}}
	if s.Stack.Caller == nil {
		sample.Location = append(sample.Location, p.location(jfr.Frame{Function: s.Type}))
	}
	for node := s.Stack; node.Caller != nil; node = node.Caller {
		sample.Location = append(sample.Location, p.location(node.Frame))
	}
	p.Sample = append(p.Sample, sample)
}

func (p *pprofWriter) location(f jfr.Frame) *profile.Location {
	if p.locations[f] != nil {
		return p.locations[f]
	}
	function := jfr.Frame{Function: f.Function, File: f.File}
	if p.functions[function] == nil {
		p.functions[function] = &profile.Function{ID: uint64(len(p.functions) + 1), Name: f.Function, Filename: f.File}
		p.Function = append(p.Function, p.functions[function])
	}
	line := profile.Line{Function: p.functions[function], Line: int64(f.Line)}
	p.locations[f] = &profile.Location{ID: uint64(len(p.locations) + 1), Mapping: p.Mapping[0], Line: []profile.Line{line}}
	p.Location = append(p.Location, p.locations[f])
	return p.locations[f]
}
