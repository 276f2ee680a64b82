// Package verbose writes events as a log of text or XML, from the templates in
// their catalog.
//
//	log, err := verbose.Open(verbose.Options{
//		Root:   "verbosegc",
//		Agents: []verbose.Agent{verbose.ToFiles("gc.#.xml", 5, 1000)},
//	}, events.VerboseConcurrentKickoff())
//
// A log hooks its events, so it needs no recording. The unit of output is the
// cycle: one event by itself, or all that have joined the log's chain when one ends
// it. Each agent gets a cycle whole, in one write.
//
// The committing goroutine writes its cycle itself. If the agents are busy with
// another, it leaves the cycle in a queue and goes on.
package verbose
