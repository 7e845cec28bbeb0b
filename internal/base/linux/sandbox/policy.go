// Package sandbox runs a copy of the running program in a process that the kernel confines.
//
// [Start] makes the process, in new namespaces if they are allowed. Its first stage (setup.go) builds its view of the files (mounts.go),
// sets its limits, gives up its privileges, and applies Landlock (landlock.go). Most of that binds only one thread, so it then executes
// itself again. The second stage calls [Enter], which applies the filter of system calls (seccomp.go).
//
// The two processes share a [Socket] and some memory. What the kernel has no limit for, the parent reads in a [Usage] or a [Ledger].
// docs/design/sandbox.md gives the reasons.
package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A Policy is all that a process may do. Its paths are absolute and clean.
type Policy struct {
	// Readable and Writable have folders. A link in such a path is an error, since a guest may have put it there.
	Readable, Writable []string
	// System has files and folders that are readable too, and whose links are followed.
	System []string
	// IsMetered keeps the process from opening a file to write to it. It has its parent do so, which counts what is written.
	IsMetered bool
	// Listens allows servers on IP sockets, and Connects clients and datagrams.
	Listens, Connects bool
	// Relays allows pairs of local sockets, and TCP sockets that only hold options.
	Relays bool

	MaxOpenFiles, MaxThreads int
	// MaxProcessorTime is zero for no limit. The kernel counts it in whole seconds.
	MaxProcessorTime time.Duration

	// Without names the layers to leave out. Only tests leave out others than Namespaces, to show what each does.
	Without Layers
}

// Layers is a set of the kernel's means of confinement.
type Layers uint8

// The layers.
const (
	Namespaces Layers = 1 << iota
	Landlock
	Seccomp
)

func (p Policy) uses(layer Layers) bool { return p.Without&layer == 0 }

// open returns a descriptor that only names a path of the policy's, or one that the process needs in order to start.
func (p Policy) open(path string) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC}
	isGranted := slices.Contains(p.Readable, path) || slices.Contains(p.Writable, path)
	isInWritable := slices.ContainsFunc(p.Writable, func(folder string) bool { return IsInside(path, folder) })
	if isGranted || isInWritable && !slices.Contains(p.System, path) {
		how.Resolve = unix.RESOLVE_NO_SYMLINKS
	}
	return unix.Openat2(unix.AT_FDCWD, path, &how)
}

// hasOwnMounts reports whether the process can name only files that are mounted for it. Through /proc it could name its executable.
func (p Policy) hasOwnMounts() bool {
	isOfProc := func(folder string) bool { return IsInside("/proc", folder) || IsInside(folder, "/proc") }
	return p.uses(Namespaces) && !slices.ContainsFunc(slices.Concat(p.Readable, p.Writable), isOfProc)
}

// IsInside reports whether a path is a folder or lies under it.
func IsInside(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// A nesting is something read-only in a writable folder. Landlock's rights only add up, so it takes a mount.
type nesting struct{ inner, outer string }

func (p Policy) nestings() (all []nesting) {
	if len(p.Writable) == 0 {
		return nil
	}
	for _, readable := range slices.Concat(p.Readable, p.System) {
		inner, err := filepath.EvalSymlinks(readable)
		for _, outer := range p.Writable {
			if err == nil && inner != outer && IsInside(inner, outer) {
				all = append(all, nesting{inner, outer})
			}
		}
	}
	return all
}
