// Package view renders recordings for the commands that read them: as text, JSON,
// a summary, a timeline, a profile or a report.
//
// Every renderer takes an [Input]. If that is damaged, the renderer finishes its
// output with what could be read, and the damage is in [Input.Err].
package view
