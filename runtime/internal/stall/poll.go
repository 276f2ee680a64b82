package stall

import "time"

// Poll tries something, such as a lock that cannot be waited for with a timeout, until it succeeds. It tries at least
// once, and reports false when its patience is over.
func Poll(patience time.Duration, try func() bool) bool {
	for deadline := time.Now().Add(patience); !try(); time.Sleep(time.Millisecond) {
		if !time.Now().Before(deadline) {
			return false
		}
	}
	return true
}
