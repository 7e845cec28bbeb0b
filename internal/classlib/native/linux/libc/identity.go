package libc

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/classlib/platform"
)

// identityFunctions give the ids of the process and its user. A runtime from which those are hidden leads its own group and session.
func identityFunctions() table {
	user, group := (*platform.Process).ShownUser, (*platform.Process).ShownGroup
	return table{
		"getpid":    processID,
		"getppid":   parentID,
		"getpgrp":   func(c call) int { return leaderID(unix.SYS_GETPGID)(c.after(len(c.args.Integers))) },
		"getpgid":   leaderID(unix.SYS_GETPGID),
		"getsid":    leaderID(unix.SYS_GETSID),
		"getuid":    func(c call) int { return c.process.ShownUser(os.Getuid()) },
		"geteuid":   func(c call) int { return c.process.ShownUser(os.Geteuid()) },
		"getgid":    func(c call) int { return c.process.ShownGroup(os.Getgid()) },
		"getegid":   func(c call) int { return c.process.ShownGroup(os.Getegid()) },
		"getresuid": threeIDs(unix.SYS_GETRESUID, user),
		"getresgid": threeIDs(unix.SYS_GETRESGID, group),
		"getgroups": func(c call) int {
			if c.process.HidesHost() {
				return 0
			}
			return direct(unix.SYS_GETGROUPS)(c)
		},
	}
}

func processID(c call) int { return c.process.ID() }

// parentID is zero for one that cannot be seen, as in a container.
func parentID(c call) int {
	if c.process.HidesHost() {
		return 0
	}
	return os.Getppid()
}

// onProcess is direct for a call that asks about the process in its first argument.
func onProcess(number uintptr) function {
	return func(c call) int {
		id, err := c.process.SystemID(c.int(0))
		if err != nil {
			return c.fail(err)
		}
		return c.count(func() (int, error) { return c.systemCall(number, id) })
	}
}

func leaderID(number uintptr) function {
	return func(c call) int {
		leader := onProcess(number)(c)
		if leader >= 0 && c.process.HidesHost() {
			return c.process.ID()
		}
		return leader
	}
}

// threeIDs is a call that stores the real, the effective and the saved id.
func threeIDs(number uintptr, shown func(*platform.Process, int) int) function {
	return func(c call) int {
		if direct(number)(c) != 0 {
			return -1
		}
		// A program that wants only one may pass the same place three times.
		ids := [...]uint32{*at[uint32](c, 0), *at[uint32](c, 1), *at[uint32](c, 2)}
		for i, id := range ids {
			*at[uint32](c, i) = uint32(shown(c.process, int(id)))
		}
		return 0
	}
}
