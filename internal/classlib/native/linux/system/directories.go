package system

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// directories holds the folders that are being listed.
type directories struct {
	descriptors *Descriptors
	open        platform.Handles[*directory]
}

type directory struct {
	// source is noDescriptor for a folder that the runtime lists itself.
	source Descriptor
	// entries is where the system lists them; unread is the part that has not been given out.
	entries mem.Addr
	unread  []byte
}

const directoryBufferSize = 8 << 10

type directoryEntry struct {
	name             mem.Addr
	nameLength, kind int32
}

func (dirs *directories) functions() table {
	return table{
		"OpenDir":  binding.Func1(dirs.openDirectory),
		"ReadDir":  binding.Func2(dirs.readDirectory),
		"CloseDir": binding.Func1(dirs.closeDirectory),
	}
}

func (dirs *directories) openDirectory(c call, path text) platform.Handle {
	name, err := c.Path(mem.Addr(path))
	if err != nil {
		c.Fail(err)
		return 0
	}
	var names []string
	c.Thread.Block(func() { names = c.Process.Files.List(name) })
	if names != nil {
		c.Process.Files.NoteListed(name)
		return dirs.open.Add(listed(c, names))
	}
	source := dirs.descriptors.Open(c, name, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if source == noDescriptor {
		return 0
	}
	return dirs.open.Add(&directory{source: source, entries: c.Thread.Memory.Malloc(directoryBufferSize)})
}

func (dirs *directories) closeDirectory(c call, h platform.Handle) int32 {
	d := dirs.open.Take(h)
	if d == nil {
		return c.Fail(unix.EINVAL)
	}
	c.Thread.Memory.Free(d.entries)
	if d.source == noDescriptor {
		return 0
	}
	return c.Fail(dirs.descriptors.Close(c, d.source))
}

// listed returns entries in the form that the system gives them. The class library asks for the kind of each.
func listed(c call, names []string) *directory {
	const nameOffset, size = 19, 280
	d := &directory{source: noDescriptor, entries: c.Thread.Memory.Malloc(mem.Size(len(names) * size))}
	d.unread = d.entries.Bytes(mem.Size(len(names) * size))
	clear(d.unread)
	for i, name := range names {
		mem.At[unix.Dirent](d.entries.Add(mem.Offset(i * size))).Reclen = size
		copy(d.unread[i*size+nameOffset:][:unix.NAME_MAX], name)
	}
	return d
}

// readDirectory returns 0 for an entry, -1 at the end, or an errno.
func (dirs *directories) readDirectory(c call, h platform.Handle, result mem.Ptr[directoryEntry]) int32 {
	d := dirs.open.Get(h)
	if d == nil {
		return int32(unix.EBADF)
	}
	if len(d.unread) == 0 && d.source == noDescriptor {
		return -1
	}
	if len(d.unread) == 0 {
		size := mem.Size(c.Count(func() (int, error) {
			return unix.Getdents(dirs.descriptors.Number(d.source), d.entries.Bytes(directoryBufferSize))
		}))
		switch {
		// The system calls a folder that has been removed missing, and the C library calls it empty.
		case size == 0, size < 0 && c.Thread.Context.Errno() == int32(unix.ENOENT):
			return -1
		case size < 0:
			return c.Thread.Context.Errno()
		default:
			d.unread = d.entries.Bytes(size)
		}
	}
	entry := mem.At[unix.Dirent](mem.AddrOf(d.unread))
	result.Set(directoryEntry{mem.AddrOf(entry.Name[:]), -1, int32(entry.Type)})
	d.unread = d.unread[entry.Reclen:]
	return 0
}
