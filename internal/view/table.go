package view

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/terminal"
)

// WriteText writes the summary as a table.
func (s *Summary) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fact := func(name, value string) { fmt.Fprintf(out, "%-10s %s\n", name, terminal.Safe(value)) }
	for i, c := range s.Crashes {
		c.writeText(fact, i == 0)
		fmt.Fprintln(out)
	}
	if s.MoreCrashes > 0 {
		fact("Crashes", fmt.Sprint(s.MoreCrashes, " earlier ones are not shown: choose with --until"))
	}
	for _, r := range s.Recordings {
		fact("Recording", r.Title())
	}
	for _, remark := range s.Remarks() {
		fact(remark.Name, remark.Text)
	}
	if s.Events > 0 {
		fact("From", s.Start)
		fact("To", s.End+" ("+spell.Duration(s.Span)+")")
	}
	fact("Events", s.EventsText())
	for _, loss := range s.Losses() {
		fact("Lost", loss)
	}
	if len(s.Losses()) == 0 {
		fact("Lost", "none")
	}
	if len(s.Rows) > 0 {
		fmt.Fprintln(out)
		writeTable(out, s.cells())
	}
	return out.Flush()
}

func (s *Summary) cells() [][]string {
	ifSampled := func(cell string) string {
		if s.Estimated == 0 {
			return ""
		}
		return cell
	}
	table := [][]string{{"Type", terminal.Safe(s.By), "Count", ifSampled("Recorded"), "Size", "p50", "p99", "Max", ""}}
	for _, r := range s.Rows {
		value := ""
		if r.Value != nil {
			value = *r.Value
		} else if s.By != "" {
			value = "(no such field)"
		}
		table = append(table, []string{
			terminal.Safe(r.Type), terminal.Safe(value), r.CountText(), ifSampled(spell.Count(r.Count)), spell.Size(r.Bytes),
			r.Percentile(r.P50), r.Percentile(r.P99), optionalDuration(r.Max), terminal.Safe(r.Remark()),
		})
	}
	return table
}

// writeTable leaves out the columns that are empty, and does not pad the last.
func writeTable(out *bufio.Writer, table [][]string) {
	const firstNumber, maxWidth = 2, 60
	last := len(table[0]) - 1
	widths := make([]int, last)
	for _, cells := range table {
		for i, cell := range cells[:last] {
			widths[i] = min(max(widths[i], utf8.RuneCountInString(cell)), maxWidth)
		}
	}
	for _, cells := range table {
		var line []byte
		for i, cell := range cells[:last] {
			switch padding := strings.Repeat(" ", max(0, widths[i]-utf8.RuneCountInString(cell))); {
			case widths[i] == 0:
			case i >= firstNumber:
				line = append(line, padding+cell+"  "...)
			default:
				line = append(line, cell+padding+"  "...)
			}
		}
		fmt.Fprintf(out, "%s\n", bytes.TrimRight(append(line, cells[last]...), " "))
	}
}
