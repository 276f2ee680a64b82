//go:build unix

package goruntime

import (
	"syscall"
	"time"
)

// cpuTime asks the system, since the runtime's own figures move only with a collection.
func cpuTime() (user, system time.Duration, ok bool) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano()), err == nil
}
