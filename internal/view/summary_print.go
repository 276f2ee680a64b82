package view

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/eventgen/eventgen/internal/terminal"
)

// WriteJSON writes the summary as one object, with durations in nanoseconds.
func (s *Summary) WriteJSON(w io.Writer) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(terminal.SafeJSON(data), '\n'))
	return err
}

// Losses says in words what the recordings lost.
func (s *Summary) Losses() []string {
	var list []string
	for _, cause := range slices.Sorted(maps.Keys(s.Lost)) {
		list = append(list, formatCount(s.Lost[cause])+" events: "+cause)
	}
	if s.LostBytes > 0 {
		list = append(list, FormatSize(int64(s.LostBytes))+" of events")
	}
	return list
}

// WriteText writes the summary as a table.
func (s *Summary) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fact := func(name, value string) { fmt.Fprintf(out, "%-10s %s\n", name, terminal.Safe(value)) }
	for _, r := range s.Recordings {
		fact("Recording", r.Title())
	}
	if s.Events > 0 {
		fact("From", s.Start)
		fact("To", s.End+" ("+formatDuration(s.Span)+")")
	}
	fact("Events", formatCount(s.Events))
	for _, loss := range s.Losses() {
		fact("Lost", loss)
	}
	if len(s.Losses()) == 0 {
		fact("Lost", "none")
	}
	if len(s.Rows) > 0 {
		fmt.Fprintln(out)
		s.writeTable(out)
	}
	return out.Flush()
}

func (s *Summary) writeTable(out *bufio.Writer) {
	const firstNumber, maxWidth = 2, 60
	table := [][]string{{"Type", terminal.Safe(s.By), "Count", "Size", "p50", "p99", "Max", ""}}
	for _, r := range s.Rows {
		value := ""
		if r.Value != nil {
			value = *r.Value
		}
		table = append(table, []string{
			terminal.Safe(r.Type), terminal.Safe(value), formatCount(r.Count), FormatSize(r.Bytes),
			formatOptional(r.P50), formatOptional(r.P99), formatOptional(r.Max), terminal.Safe(r.Remark()),
		})
	}
	widths := make([]int, len(table[0]))
	for _, cells := range table {
		for i, cell := range cells[:len(cells)-1] {
			widths[i] = min(max(widths[i], utf8.RuneCountInString(cell)), maxWidth)
		}
	}
	for _, cells := range table {
		var line []byte
		for i, cell := range cells {
			padding := strings.Repeat(" ", max(0, widths[i]-utf8.RuneCountInString(cell)))
			if i >= firstNumber {
				line = append(line, padding+cell+"  "...)
			} else if widths[i] > 0 {
				line = append(line, cell+padding+"  "...)
			}
		}
		fmt.Fprintf(out, "%s\n", bytes.TrimRight(line, " "))
	}
}

func formatOptional(d *time.Duration) string {
	if d == nil {
		return "-"
	}
	return formatDuration(*d)
}
