package container_test

import (
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/vitro/vitro/internal/base/linux/container"
)

func TestLimits(t *testing.T) {
	const (
		unified = "30 20 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
		legacy  = "40 36 0:36 /docker/1f /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n" +
			"41 36 0:37 /docker/1f /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
			"42 36 0:38 /docker/1f /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n" +
			"46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
		legacyGroups = "5:cpuset:/docker/1f\n4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f/job\n0::/\n"
	)
	all := runtime.NumCPU()
	for name, c := range map[string]struct {
		files                   map[string]string
		limit, used, processors int
	}{
		"no groups": {processors: all},
		"version 2 takes the lowest limit above it": {map[string]string{
			"proc/self/mountinfo": unified, "proc/self/cgroup": "0::/pod/a b\n",
			"sys/fs/cgroup/pod/memory.max": "268435456\n", "sys/fs/cgroup/pod/a b/memory.max": "max\n",
			"sys/fs/cgroup/pod/a b/memory.current": "9000\n",
			"sys/fs/cgroup/pod/a b/memory.stat":    "active_file 7\ninactive_file 1000\n",
			"sys/fs/cgroup/pod/a b/cpu.max":        "50000 100000\n",
		}, 256 << 20, 8000, 1},
		"version 2 in a namespace rounds the quota up": {map[string]string{
			"proc/self/mountinfo": unified, "proc/self/cgroup": "0::/\n",
			"sys/fs/cgroup/memory.max": "1048576\n", "sys/fs/cgroup/cpu.max": "101000 100000\n",
		}, 1 << 20, 0, min(2, all)},
		"version 2 with no limits": {map[string]string{
			"proc/self/mountinfo": unified, "proc/self/cgroup": "0::/\n",
			"sys/fs/cgroup/memory.max": "max\n", "sys/fs/cgroup/cpu.max": "max 100000\n",
		}, 0, 0, all},
		"version 1 below the root of its mount": {map[string]string{
			"proc/self/mountinfo": legacy, "proc/self/cgroup": legacyGroups,
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
			"sys/fs/cgroup/memory/memory.stat": "inactive_file 1\nhierarchical_memory_limit 536870912\n" +
				"total_inactive_file 500\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes":      "1500\n",
			"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us":  "100000\n",
			"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us": "100000\n",
		}, 512 << 20, 1000, 1},
		"version 1 with no limits": {map[string]string{
			"proc/self/mountinfo": legacy, "proc/self/cgroup": legacyGroups,
			"sys/fs/cgroup/memory/memory.limit_in_bytes":      "9223372036854771712\n",
			"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us":  "-1\n",
			"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us": "100000\n",
		}, 0, 0, all},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		found := container.Find(root)
		limit := found.MemoryLimit()
		used := found.MemoryUsed()
		processors := found.Processors()
		if limit != c.limit || used != c.used || processors != c.processors {
			t.Errorf("%s: limit %d, used %d, processors %d; want %d, %d, %d", name, limit, used, processors, c.limit, c.used, c.processors)
		}
	}
}
