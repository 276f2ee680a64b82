package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// This file says in words where figures are not the whole truth.

// A Remark concerns all figures.
type Remark struct{ Name, Text string }

func remarksOn(f *fileset.Facts) (remarks []Remark) {
	if f.Excerpt {
		remarks = append(remarks, Remark{"Excerpt", "a filter chose these events, and the others are missing"})
	}
	for _, overlap := range f.Overlaps {
		remarks = append(remarks, Remark{"Overlap", overlap})
	}
	for _, gap := range f.Gaps {
		remarks = append(remarks, Remark{"Gap", gap})
	}
	switch {
	case f.CompleteFrom == fileset.Never:
		remarks = append(remarks, Remark{"Partial", "the files hold only retained events"})
	case f.CompleteFrom != 0 && len(f.RetainedFrom) > 0:
		remarks = append(remarks, Remark{"Complete", "types that are not retained are complete from " + spell.Time(f.CompleteFrom)})
	case f.CompleteFrom != 0:
		remarks = append(remarks, Remark{"Complete", "from " + spell.Time(f.CompleteFrom) + "; older events have made room"})
	}
	for _, name := range slices.Sorted(maps.Keys(f.RetainedFrom)) {
		if from := f.RetainedFrom[name]; from != fileset.Never {
			remarks = append(remarks, Remark{"Retained", name + " is complete from " + spell.Time(from)})
		} else {
			remarks = append(remarks, Remark{"Retained", name + " was retained only for a time, and its later events are missing"})
		}
	}
	var shortages []string
	for _, r := range f.Recordings {
		if reason, isShort := strings.CutPrefix(r.Buffers, jfr.PrivateBuffers+": "); isShort && !slices.Contains(shortages, reason) && len(shortages) < 3 {
			shortages, remarks = append(shortages, reason), append(remarks, Remark{"Buffers", "private, so a crash can lose the last events: " + reason})
		}
	}
	if f.Disclosed {
		remarks = append(remarks, Remark{"Sensitive", "the values of sensitive fields were recorded; eventgen scrub removes them"})
	}
	return remarks
}

func spellCompleteness(from int64) string {
	switch from {
	case 0:
		return ""
	case fileset.Never:
		return "never"
	}
	return spell.Time(from)
}

// Cautions are the remarks without which a list of events would mislead.
func Cautions(f fileset.Facts) []string {
	cautions := f.Overlaps
	if len(f.RetainedFrom) == 0 {
		return cautions
	}
	for _, remark := range remarksOn(&fileset.Facts{Completeness: f.Completeness}) {
		cautions = append(cautions, remark.Text)
	}
	return cautions
}

// lossesOf is empty only if it is known that nothing was lost.
func lossesOf(f *fileset.Facts) (losses []string) {
	for _, cause := range slices.Sorted(maps.Keys(f.Lost)) {
		losses = append(losses, spell.Count(f.Lost[cause])+" events: "+cause)
	}
	if f.LostBytes > 0 {
		losses = append(losses, spell.Size(int64(f.LostBytes))+" of events")
	}
	for _, reason := range f.Unknown {
		losses = append(losses, "unknown: "+reason)
	}
	return losses
}

// limitsRemark says what kept events of a type out, or returns "". weighted says that the
// figures count sampled events by their weights.
func limitsRemark(l fileset.Limits, weighted bool) string {
	var parts []string
	if len(l.Throttles) > 0 {
		parts = append(parts, "throttle "+strings.Join(l.Throttles, ", "))
	}
	if l.Refused > 0 {
		parts = append(parts, spell.Count(l.Refused)+" refused")
	}
	if weighted && l.Unweighted {
		parts = append(parts, "the events of some files have no weights, and count as one each")
	}
	opening := ""
	switch {
	case weighted:
		opening = "estimated from a sample: "
	case l.Unweighted:
		opening = "a sample: "
	case len(parts) > 0:
		opening = "refused events may be missing: "
	}
	if len(l.Thresholds) > 0 {
		parts = append(parts, "threshold "+strings.Join(l.Thresholds, ", ")+": shorter events are missing")
	}
	return strings.TrimSuffix(opening+strings.Join(parts, "; "), ": ")
}

// ExportRemarks is all that an export must say of its events. sampled has their types, and
// says for each whether any had a weight.
func ExportRemarks(f *fileset.Facts, sampled map[string]bool) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(sampled)) {
		if remark := limitsRemark(f.Limits[name], sampled[name]); remark != "" {
			texts = append(texts, name+": "+remark)
		}
	}
	for _, loss := range lossesOf(f) {
		texts = append(texts, "Lost: "+loss)
	}
	for _, remark := range remarksOn(f) {
		texts = append(texts, remark.Name+": "+remark.Text)
	}
	return texts
}
