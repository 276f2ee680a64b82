package explain

import "strings"

// A State is what a goroutine was doing.
type State uint8

// The states. Lock is any wait in package sync, and Channel also a select.
const (
	Unknown State = iota
	Running
	Runnable
	Lock
	Channel
	Network
	Syscall
	Sleep
	GC
	// absent is that of a goroutine before its creation, and after its end.
	absent
)

func (s State) String() string {
	return [...]string{"unknown", "running", "runnable", "lock", "channel", "network", "syscall", "sleep", "gc", "unknown"}[s]
}

// stateOfWait goes by the reason that the tracer gives, or else by the stack. The tracer gives
// none for a wait that began in an earlier generation.
func stateOfWait(reason string, stack *Stack) State {
	switch {
	case reason == "network":
		return Network
	case reason == "sleep":
		return Sleep
	case reason == "sync" && stack.opensWith("runtime.gcMarkDone", "runtime.gcStart"): // at the collector's own semaphores
		return GC
	case strings.HasPrefix(reason, "sync"):
		return Lock
	case strings.HasPrefix(reason, "chan") || reason == "select" || reason == "forever":
		return Channel
	case strings.Contains(reason, "GC") || reason == "preempted": // to have its stack scanned
		return GC
	case stack.opensWith("internal/poll.runtime_pollWait", "internal/poll.(*pollDesc)"):
		return Network
	case stack.opensWith("time.Sleep"):
		return Sleep
	case stack.opensWith("runtime.gcAssist", "runtime.gcParkAssist", "runtime.gcWaitOnMark", "runtime.gcStart", "runtime.gcMarkDone", "runtime.gcBgMark"):
		return GC
	}
	return stateOfWake(stack)
}

// stateOfWake tells a lock from a channel, by the stack of either side.
func stateOfWake(stack *Stack) State {
	switch {
	case stack.opensWith("sync.", "internal/sync."):
		return Lock
	case stack.opensWith("runtime.chan", "runtime.select", "runtime.closechan", "runtime.block", "runtime.coro", "iter.Pull"):
		return Channel
	}
	return Unknown
}
