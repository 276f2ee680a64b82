// Package export writes the answers of package query in the formats of other tools:
// a timeline for Perfetto, a profile for pprof, or a JFR file.
//
// If the input is damaged, an export finishes its output with what could be read, and
// the damage is in the query's Err.
package export
