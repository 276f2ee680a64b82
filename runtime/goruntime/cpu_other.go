//go:build !unix && !windows

package goruntime

import "time"

func cpuTime() (user, system time.Duration, ok bool) { return 0, 0, false }
