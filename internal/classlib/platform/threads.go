package platform

import (
	"strings"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// ThreadID returns the id by which the system knows the calling thread, and binds the thread so that it stays true. The main thread
// has the process's id. The other threads of a confined runtime are not bound, and get numbers that the system never gives out.
func (p *Process) ThreadID(t *vm.Thread) int {
	switch {
	case t.IsMain():
		return p.ID()
	case p.IsConfined():
		return linux.MostThreadIDs + int(t.ID)
	}
	return t.OS.Bind()
}

// ownThreadPath binds the calling thread if a path asks about it, and names the thread by its id.
func (c Call) ownThreadPath(name string) string {
	rest, isOwn := linux.CutOwnThreadPath(name)
	if !isOwn || c.Process.IsConfined() {
		return name
	}
	id := c.Process.ThreadID(c.Thread)
	if strings.HasPrefix(rest, "/") {
		return linux.ThreadPath(id, rest)
	}
	return name
}
