package libc

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// directories holds the folders that are being listed. A DIR pointer is a handle.
type directories struct{ open platform.Handles[*directory] }

// A directory gives out entries where the system lists them, since struct dirent is the system's own form.
type directory struct {
	// fd is -1 for a folder that only the runtime sees, whose entries are its names.
	fd      int
	names   []string
	next    int
	entries mem.Addr
	unread  []byte
}

const (
	entrySize = int(unsafe.Sizeof(unix.Dirent{}))
	// A program may read a whole structure at the last entry, which is shorter. So the block has room for one more.
	listingSize = 8 << 10
)

func (dirs *directories) onDirectory(failure int, do func(call, *directory) int) function {
	return func(c call) int {
		if d := dirs.open.Get(platform.Handle(c.long(0))); d != nil {
			return do(c, d)
		}
		c.fail(unix.EBADF)
		return failure
	}
}

func (dirs *directories) functions() table {
	return table{
		"opendir": func(c call) int {
			d := &directory{fd: -1, names: c.process.Files.List(c.text(0))}
			if d.names == nil {
				d.fd = openFile(c, c.text(0), unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
				if d.fd < 0 {
					return 0
				}
			}
			d.entries = c.thread.Memory.Malloc(mem.Size(listingSize + entrySize))
			mem.Clear(d.entries, mem.Size(listingSize+entrySize))
			return int(dirs.open.Add(d))
		},
		"readdir": dirs.onDirectory(0, readDirectory),
		"dirfd":   dirs.onDirectory(-1, func(_ call, d *directory) int { return d.fd }),
		"rewinddir": dirs.onDirectory(0, func(c call, d *directory) int {
			d.next, d.unread = 0, nil
			_, _ = unix.Seek(c.descriptors.Number(system.Descriptor(d.fd)), 0, unix.SEEK_SET) // It has no way to fail.
			return 0
		}),
		"closedir": dirs.onDirectory(-1, func(c call, d *directory) int {
			dirs.open.Take(platform.Handle(c.long(0)))
			c.thread.Memory.Free(d.entries)
			if d.fd < 0 {
				return 0
			}
			return closeFile(c, d.fd)
		}),
	}
}

func readDirectory(c call, d *directory) int {
	if d.fd < 0 {
		if d.next == len(d.names) {
			return 0
		}
		entry := mem.At[unix.Dirent](d.entries)
		putAtMost(mem.AddrOf(entry.Name[:]), uint(len(entry.Name)), d.names[d.next])
		d.next++
		entry.Ino, entry.Reclen = uint64(d.next), uint16(entrySize)
		return int(d.entries)
	}
	if len(d.unread) == 0 {
		size := mem.Size(c.count(func() (int, error) {
			return unix.Getdents(c.descriptors.Number(system.Descriptor(d.fd)), d.entries.Bytes(listingSize))
		}))
		if size <= 0 {
			return 0
		}
		d.unread = d.entries.Bytes(size)
	}
	entry := mem.AddrOf(d.unread)
	d.unread = d.unread[mem.At[unix.Dirent](entry).Reclen:]
	return int(entry)
}
