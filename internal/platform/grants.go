package platform

import (
	"errors"
	"io"
	"os"
	"path"
	"strings"
)

// Grants is all that a confined runtime may reach.
type Grants struct {
	// Stdin, Stdout and Stderr are not nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Mounts         []Mount
	// Network allows IP sockets and looking up names.
	Network bool
	// Processes allows starting programs, and seeing which files exist in order to find them.
	Processes bool
}

// A Mount is a folder of the system as a confined runtime sees it.
type Mount struct {
	// At is clean and absolute.
	At         string
	Root       *os.Root
	IsWritable bool
}

// Close closes the folders.
func (g *Grants) Close() (err error) {
	for _, m := range g.Mounts {
		err = errors.Join(err, m.Root.Close())
	}
	return err
}

// mountOf returns the innermost mount that holds a clean, absolute path, and the path within it.
func (g *Grants) mountOf(name string) (found *Mount, within string) {
	for i, m := range g.Mounts {
		if rest, ok := below(m.At, name); ok && (found == nil || len(m.At) > len(found.At)) {
			found, within = &g.Mounts[i], path.Clean(rest)
		}
	}
	return found, within
}

// below returns what is left of a path after a folder that it lies in or is.
func below(folder, name string) (rest string, ok bool) {
	return strings.CutPrefix(strings.TrimSuffix(name, "/")+"/", strings.TrimSuffix(folder, "/")+"/")
}

// IsConfined reports whether the runtime reaches less than its process does.
func (w *World) IsConfined() bool { return w.Grants != nil }

// HasNetwork reports whether the runtime may use the network.
func (w *World) HasNetwork() bool { return w.Grants == nil || w.Grants.Network }

// HasProcesses reports whether the runtime may start and see processes.
func (w *World) HasProcesses() bool { return w.Grants == nil || w.Grants.Processes }
