// Package blackbox keeps, in a file in shared memory, all that another process needs to finish a recording whose
// own process has died, and finishes such recordings.
//
// The file has the recording's buffers and its board, as package buffer lays them out. Beside those it has cells,
// which format.go lists. Each is written before the first record that needs it.
//
// A recovery takes its turn on the file, writes the last chunks, and only then deletes the file. What it writes
// replaces what an earlier try has left, so it can be killed at any point.
package blackbox
