package platform

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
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
	// NativeLibraries allows loading native code, which no other grant binds.
	NativeLibraries bool
}

// A Mount is a folder of the system as a confined runtime sees it.
type Mount struct {
	// At is clean and absolute.
	At         string
	Root       *os.Root
	IsWritable bool
	// protected has the paths from the root to the read-only mounts that lie inside a writable one.
	protected []string
}

// ProtectNested must follow the last change to the mounts. A read-only folder then stays so by whatever path it is reached.
func (g *Grants) ProtectNested() error {
	locations := make([]string, len(g.Mounts))
	for i, m := range g.Mounts {
		resolved, err := filepath.EvalSymlinks(m.Root.Name())
		if err != nil {
			return err
		}
		locations[i] = resolved
	}
	for i := range g.Mounts {
		outer := &g.Mounts[i]
		for j, inner := range g.Mounts {
			if rest, isInside := below(locations[i], locations[j]); isInside && rest != "" && outer.IsWritable && !inner.IsWritable {
				outer.protected = append(outer.protected, path.Clean(rest))
			}
		}
	}
	return nil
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
	for _, m := range g.Mounts {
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
