package goruntime

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A cgroup is the folder of the one that limits the process's CPU most. The zero value has no limit.
type cgroup struct {
	root fs.FS
	dir  string
}

// findCgroup looks at the process's own and those above it, of both versions, where systemd and containers
// mount them. In a container, the lower folders may be missing.
func findCgroup(root fs.FS) (tightest cgroup) {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup") // only Linux has it
	for line := range strings.Lines(string(memberships)) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 || parts[1] != "" && !slices.Contains(strings.Split(parts[1], ","), "cpu") {
			continue
		}
		for own := path.Clean("/" + parts[2]); ; own = path.Dir(own) {
			c := cgroup{root, path.Join("sys/fs/cgroup", parts[1], own)}
			if limit := c.limit(); limit > 0 && (tightest.root == nil || limit < tightest.limit()) {
				tightest = c
			}
			if own == "/" {
				break
			}
		}
	}
	return tightest
}

// words returns none for a file that is missing, as those of the other version are.
func (c cgroup) words(file string) []string {
	text, _ := fs.ReadFile(c.root, path.Join(c.dir, file))
	return strings.Fields(string(text))
}

// limit returns cores, or no more than 0 for none.
func (c cgroup) limit() float64 {
	words := slices.Concat(c.words("cpu.max"), c.words("cpu.cfs_quota_us"), c.words("cpu.cfs_period_us"))
	if len(words) != 2 {
		return 0
	}
	quota, _ := strconv.ParseFloat(words[0], 64) // which may be "max"
	period, _ := strconv.ParseFloat(words[1], 64)
	return quota / max(1, period)
}

type throttling struct {
	limit                     float64
	periods, throttledPeriods uint64
	throttled                 time.Duration
}

func (c cgroup) read() throttling {
	if c.root == nil {
		return throttling{}
	}
	stats := map[string]uint64{}
	for pair := range slices.Chunk(c.words("cpu.stat"), 2) {
		stats[pair[0]], _ = strconv.ParseUint(pair[len(pair)-1], 10, 64)
	}
	return throttling{c.limit(), stats["nr_periods"], stats["nr_throttled"], time.Duration(stats["throttled_time"] + 1000*stats["throttled_usec"])}
}

func emitThrottling(interval time.Duration, before, after throttling) {
	if after.throttledPeriods <= before.throttledPeriods {
		return
	}
	var e EventCPUThrottling
	e.SetInterval(interval)
	e.SetLimit(float32(after.limit))
	e.SetPeriods(after.periods - before.periods)
	e.SetThrottledPeriods(after.throttledPeriods - before.throttledPeriods)
	e.SetThrottled(after.throttled - before.throttled)
	e.Commit()
}
