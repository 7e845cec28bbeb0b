// Package container says how much of the machine the process may use, by its control groups of version 1 or 2.
//
// It reads the same files as .NET, and takes one that is missing or malformed for no limit.
package container

import (
	"io/fs"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// Container is the process's control groups.
type Container struct {
	files       fs.FS
	memory, cpu group
	// assumed, if not nil, has all the answers.
	assumed *Summary
}

// A Summary is all that a container says at one time.
type Summary struct{ Processors, MemoryLimit, MemoryUsed, MachineMemoryAvailable int }

// Summary reads one.
func (c *Container) Summary() Summary {
	return Summary{c.Processors(), c.MemoryLimit(), c.MemoryUsed(), c.MachineMemoryAvailable()}
}

// Assume is for a process that cannot read the kernel's files. It must come before the first use of Current.
func Assume(s Summary) {
	assumed := &Container{assumed: &s}
	Current = func() *Container { return assumed }
}

// Current returns the process's own container.
var Current = sync.OnceValue(func() *Container { return Find(os.DirFS("/")) })

// Find returns the container that a root file system describes.
func Find(root fs.FS) *Container {
	c := &Container{files: root}
	mounts := c.read("proc/self/mountinfo")
	groups := c.read("proc/self/cgroup")
	c.memory = findGroup(mounts, groups, "memory")
	c.cpu = findGroup(mounts, groups, "cpu")
	return c
}

// Processors returns how many processors the process may run on, or fewer if its quota of time amounts to fewer.
func (c *Container) Processors() int {
	if c.assumed != nil {
		return c.assumed.Processors
	}
	var quota, period int
	if c.cpu.isUnified {
		first, second, _ := strings.Cut(c.read(c.cpu.file("cpu.max")), " ")
		quota = number(first)
		period = number(second)
	} else if c.cpu.dir != "" {
		quota = number(c.read(c.cpu.file("cpu.cfs_quota_us")))
		period = number(c.read(c.cpu.file("cpu.cfs_period_us")))
	}
	if quota <= 0 || period <= 0 {
		return runtime.NumCPU()
	}
	return min((quota+period-1)/period, runtime.NumCPU())
}

// MemoryLimit returns the lowest limit of the process's group and of those above it, or 0 if none has one.
func (c *Container) MemoryLimit() int {
	if c.assumed != nil {
		return c.assumed.MemoryLimit
	}
	// Version 1 spells "none" as a number just below the largest.
	const none = math.MaxInt &^ math.MaxUint32
	limit := none
	lower := func(other int) {
		if other > 0 {
			limit = min(limit, other)
		}
	}
	if c.memory.isUnified {
		for g := range c.memory.andParents {
			lower(number(c.read(g.file("memory.max"))))
		}
	} else if c.memory.dir != "" {
		lower(number(c.read(c.memory.file("memory.limit_in_bytes"))))
		lower(c.field(c.memory.file("memory.stat"), "hierarchical_memory_limit"))
	}
	if limit == none {
		return 0
	}
	return limit
}

// MemoryUsed returns what the process's group uses, less the cached files that the kernel would drop first.
func (c *Container) MemoryUsed() int {
	if c.assumed != nil {
		return c.assumed.MemoryUsed
	}
	usage, inactive := "memory.usage_in_bytes", "total_inactive_file"
	if c.memory.isUnified {
		usage, inactive = "memory.current", "inactive_file"
	}
	return max(number(c.read(c.memory.file(usage)))-c.field(c.memory.file("memory.stat"), inactive), 0)
}

// MachineMemoryAvailable returns how much of the whole machine's memory new work could have.
func (c *Container) MachineMemoryAvailable() int {
	if c.assumed != nil {
		return c.assumed.MachineMemoryAvailable
	}
	const kilobyte = 1 << 10
	return c.field("proc/meminfo", "MemAvailable:") * kilobyte
}

// read returns "" for a file that cannot be read.
func (c *Container) read(name string) string {
	text, _ := fs.ReadFile(c.files, name)
	return string(text)
}

// field returns the number after a name, in a file that has a line for each.
func (c *Container) field(file, name string) int {
	for line := range strings.Lines(c.read(file)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == name {
			return number(words[1])
		}
	}
	return 0
}

// number returns 0 for what is none, such as "max".
func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}
