package platform

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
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
	// NativeLibraries allows loading native code, which no other grant binds.
	NativeLibraries bool
	// Dial, if not nil, makes all outgoing connections. Names are then not looked up, and there are no datagrams.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Listen, if not nil, makes the TCP sockets that listen where there is no Network. It returns a descriptor.
	Listen func(network, address string) (int, error)
	// Refused, if not nil, is told of what the runtime asks for and does not get.
	Refused func(Refusal)
	// Dir is the first working folder. If it is empty, that is the first mount.
	Dir string
	// Now, if not nil, takes the place of the system's date and time.
	Now func() time.Time
	// MaxOpenFiles is zero for the default, and MaxBytesWritten for no limit.
	MaxOpenFiles    int
	MaxBytesWritten int64

	// random is nil for the system's.
	random *randomSource
	// askingTime is held during a call of Now.
	askingTime sync.Mutex
	// inEmbedder counts the threads that are in code which came with the grants.
	inEmbedder atomic.Int32
}

// EnterEmbedder precedes a call of code which came with the grants, such as a writer. Nothing can interrupt that.
func (g *Grants) EnterEmbedder() (leave func()) {
	g.inEmbedder.Add(1)
	return func() { g.inEmbedder.Add(-1) }
}

// IsInEmbedder reports whether a thread is in such code.
func (g *Grants) IsInEmbedder() bool { return g.inEmbedder.Load() > 0 }

// A Mount is a folder as a confined runtime sees it.
type Mount struct {
	// At is clean and absolute.
	At string
	// It has either a Root, which is a folder of the system, or an FS.
	Root       *os.Root
	FS         fs.FS
	IsWritable bool
	// OpenToWrite, if not nil, takes the place of Root for that. It returns a descriptor.
	OpenToWrite func(within string, flags int, mode uint32) (int, error)
	// location is the path of Root with no links in it.
	location string
	// protected has the paths from the root to the read-only mounts that lie inside a writable one.
	protected []string
}

// ProtectNested must follow the last change to the mounts. A read-only folder then stays so by whatever path it is reached.
func (g *Grants) ProtectNested() error {
	for m := range g.onDisk {
		location, err := filepath.EvalSymlinks(m.Root.Name())
		if err != nil {
			return err
		}
		m.location = location
	}
	for outer := range g.onDisk {
		for inner := range g.onDisk {
			if rest, isInside := below(outer.location, inner.location); isInside && rest != "" && outer.IsWritable && !inner.IsWritable {
				outer.protected = append(outer.protected, path.Clean(rest))
			}
		}
	}
	return nil
}

// onDisk yields the mounts that have a Root.
func (g *Grants) onDisk(yield func(*Mount) bool) {
	for i := range g.Mounts {
		if g.Mounts[i].Root != nil && !yield(&g.Mounts[i]) {
			return
		}
	}
}

// A linkPolicy says whether a path that ends in a symbolic link means what that leads to.
type linkPolicy bool

const (
	followsLink linkPolicy = true
	keepsLink   linkPolicy = false
)

// resolve returns a path from the root with no links in it. What does not exist is kept as it is.
func (m *Mount) resolve(within string, last linkPolicy) string {
	const mostLinks = 40
	resolved := "."
	rest := strings.Split(within, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := m.Root.Readlink(next)
		if err != nil || links == mostLinks || len(rest) == 0 && last == keepsLink {
			resolved = next
			continue
		}
		links++
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved
}

// isProtected reports whether a path leads into a read-only mount.
func (m *Mount) isProtected(within string, last linkPolicy) bool {
	return slices.ContainsFunc(m.protected, func(folder string) bool {
		_, isInside := below(folder, m.resolve(within, last))
		return isInside
	})
}

// holdsProtected reports whether moving an entry would take a read-only mount along.
func (m *Mount) holdsProtected(within string) bool {
	return slices.ContainsFunc(m.protected, func(folder string) bool {
		_, isInside := below(m.resolve(within, keepsLink), folder)
		return isInside
	})
}

// Close closes the folders.
func (g *Grants) Close() (err error) {
	for m := range g.onDisk {
		err = errors.Join(err, m.Root.Close())
	}
	return err
}

// mountOf returns the innermost mount that holds a clean, absolute path, and the path within it.
func (g *Grants) mountOf(name string) (found *Mount, within string) {
	for i, m := range g.Mounts {
		if rest, ok := below(m.At, name); ok && (found == nil || len(m.At) > len(found.At)) {
			found = &g.Mounts[i]
			within = path.Clean(rest)
		}
	}
	return found, within
}

// below returns what is left of a path after a folder that it lies in or is.
func below(folder, name string) (rest string, ok bool) {
	return strings.CutPrefix(strings.TrimSuffix(name, "/")+"/", strings.TrimSuffix(folder, "/")+"/")
}
