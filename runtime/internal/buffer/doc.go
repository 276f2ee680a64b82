// Package buffer is the hot path: it encodes events into blocks of memory, and
// reads the clock, the goroutine id and the stack for them. All that eventgen
// assumes about the Go runtime is here.
//
// Each P owns one block of a [Buffer]. A commit pins its goroutine to the P,
// encodes the event as a finished JFR record, publishes the new length and
// unpins, with no lock and no atomic read-modify-write. Nothing blocks,
// allocates, panics or calls the application while pinned. An event arrives as a
// list of [Field] values, so every string header has been read once by then.
//
// A block lists the goroutines and constants that its events use. Any set of
// blocks therefore makes a whole chunk, and dropping a block frees what it held.
//
// A block is registered before it is handed out, and readers walk the register
// and read the published part of blocks that are still in use. No block is ever
// taken from a P, so the world is never stopped.
package buffer
