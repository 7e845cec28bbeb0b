package platform

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
)

// These stand in for what a runtime is not to learn.
const (
	hiddenHostName   = "localhost"
	hiddenExecutable = "/vitro/host"
	// hiddenProcessID is one that the system never gives out, so that it cannot lead to another process.
	hiddenProcessID = linux.MostThreadIDs
	// ownID is that of the process's user and its groups, and othersID that of all others.
	ownID, othersID = 1000, 65534
)

// revealsHost reports whether the grants give a program its own ways to learn who and where it is. Stand-ins would then contradict those.
func (g *Grants) revealsHost() bool {
	if g.Processes || g.NativeLibraries {
		return true
	}
	m, within := g.mountOf(linux.OwnProcessFolder)
	if m == nil || m.Root == nil {
		return false
	}
	_, err := m.Root.Lstat(within)
	return err == nil
}

// HidesHost reports whether the runtime gets stand-ins for the process's id, its user and its paths.
func (p *Process) HidesHost() bool { return p.hidesHost }

// HidesHostName reports whether it gets one for the machine's name too. With a network, a program looks that up to learn its addresses.
func (p *Process) HidesHostName() bool { return p.hidesHost && !p.HasNetwork() }

// HostName returns the machine's name.
func (p *Process) HostName() (string, error) {
	if p.HidesHostName() {
		return hiddenHostName, nil
	}
	return os.Hostname()
}

// ID returns the process's id.
func (p *Process) ID() int {
	if p.hidesHost {
		return hiddenProcessID
	}
	return os.Getpid()
}

// SystemID returns what to give the system for a process that the runtime asks about. Zero is the caller.
func (p *Process) SystemID(id int) (int, error) {
	switch {
	case !p.hidesHost:
		return id, nil
	case id == 0, id == hiddenProcessID:
		return 0, nil
	}
	return -1, syscall.ESRCH
}

// ShownUser returns the id by which the runtime knows one of the system's users.
func (p *Process) ShownUser(id int) int {
	switch {
	case !p.hidesHost:
		return id
	case id == os.Geteuid(), id == os.Getuid():
		return ownID
	}
	return othersID
}

// ShownGroup is ShownUser for a group.
func (p *Process) ShownGroup(id int) int {
	switch {
	case !p.hidesHost:
		return id
	case id == os.Getegid(), id == os.Getgid():
		return ownID
	}
	if groups, _ := os.Getgroups(); slices.Contains(groups, id) { // Without the list it counts as another's.
		return ownID
	}
	return othersID
}

// Groups returns the process's groups, beyond its own.
func (p *Process) Groups() ([]int, error) {
	if p.hidesHost {
		return nil, nil
	}
	return os.Getgroups()
}

// ShowOwner puts the ids that the runtime knows in a file's description.
func (p *Process) ShowOwner(s *syscall.Stat_t) {
	s.Uid = uint32(p.ShownUser(int(s.Uid)))
	s.Gid = uint32(p.ShownGroup(int(s.Gid)))
}

// GrantedPath returns where a confined runtime sees one of the system's folders, if it does.
func (g *Grants) GrantedPath(folder string) (at string, ok bool) {
	for m := range g.onDisk {
		if rest, ok := below(m.Root.Name(), folder); ok {
			return path.Join(m.At, rest), true
		}
	}
	for m := range g.onDisk {
		location, err := filepath.EvalSymlinks(folder)
		if rest, ok := below(m.location, location); ok && err == nil {
			return path.Join(m.At, rest), true
		}
	}
	return "", false
}
