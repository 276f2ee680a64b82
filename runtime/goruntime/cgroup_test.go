package goruntime

import (
	"testing"
	"testing/fstest"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

func TestTheTightestCgroupIsFound(t *testing.T) {
	const v2, v1 = "usage_usec 9\nnr_periods 10\nnr_throttled 4\nthrottled_usec 2000\n", "nr_periods 10\nnr_throttled 4\nthrottled_time 2000000\n"
	limited := throttling{0.5, 10, 4, 2 * time.Millisecond}
	for name, c := range map[string]struct {
		memberships string
		files       map[string]string
		want        throttling
	}{
		"a container":    {"0::/\n", map[string]string{"cpu.max": "50000 100000\n", "cpu.stat": v2}, limited},
		"a slice's":      {"0::/a/b\n", map[string]string{"a/b/cpu.max": "200000 100000\n", "a/cpu.max": "50000 100000\n", "a/cpu.stat": v2}, limited},
		"version 1":      {"3:cpuset:/\n2:cpu,cpuacct:/docker/1\n", map[string]string{"cpu,cpuacct/cpu.cfs_quota_us": "50000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n", "cpu,cpuacct/cpu.stat": v1}, limited},
		"no limit":       {"0::/\n", map[string]string{"cpu.max": "max 100000\n", "cpu.stat": v2}, throttling{}},
		"another system": {},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.memberships)}}
		for path, text := range c.files {
			root["sys/fs/cgroup/"+path] = &fstest.MapFile{Data: []byte(text)}
		}
		tt.Equal(t, name, findCgroup(root).read(), c.want)
	}
}
