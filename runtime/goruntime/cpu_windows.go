package goruntime

import (
	"syscall"
	"time"
)

func cpuTime() (user, system time.Duration, ok bool) {
	var creation, exit, kernelTime, userTime syscall.Filetime
	process, err := syscall.GetCurrentProcess()
	if err == nil {
		err = syscall.GetProcessTimes(process, &creation, &exit, &kernelTime, &userTime)
	}
	length := func(t syscall.Filetime) time.Duration {
		return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100
	}
	return length(userTime), length(kernelTime), err == nil
}
