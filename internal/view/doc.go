// Package view renders the answers of package query for the commands that read
// recordings: as text, JSON, a summary or a report.
//
// If the input is damaged, a renderer finishes its output with what could be read, and
// the damage is in the query's Err.
package view
