package sandbox

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A Ledger opens files for a process, and counts the room that they take. It keeps each open itself, since the process can go on
// using one that it has closed or removed. A lease, which the kernel grants only on a file that nobody else uses, tells when that is over.
type Ledger struct {
	// isOfMemory says that the room is free again when a file is no longer used. Otherwise it counts for good.
	isOfMemory bool
	mostFiles  int

	mu      sync.Mutex
	entries map[inode]*entry
	settled int64
	// pruneAt is the number of entries at which to look for those that are over.
	pruneAt int
}

type inode struct{ device, number uint64 }

type entry struct {
	file *os.File
	// size is the room that it took when it was last looked at, and growth all by which that has ever grown.
	size, growth int64
}

// NewMemoryLedger returns one for [Ledger.NewMemoryFile].
func NewMemoryLedger(mostFiles int) *Ledger {
	return &Ledger{isOfMemory: true, mostFiles: mostFiles, entries: map[inode]*entry{}}
}

// NewDiskLedger returns one for [Ledger.OpenToWrite].
func NewDiskLedger(mostFiles int) *Ledger {
	return &Ledger{mostFiles: mostFiles, entries: map[inode]*entry{}}
}

// NewMemoryFile returns an empty file that can be sealed.
func (l *Ledger) NewMemoryFile() (*os.File, error) {
	return l.add(func() (*os.File, error) {
		made, err := newMemoryFile("vitro-guest")
		if err != nil {
			return nil, err
		}
		defer made.Close() //nolint:errcheck // It is empty.
		// Some kernels leave the first descriptor out of the counts that a lease goes by.
		return reopen(made, os.O_RDWR)
	})
}

// OpenToWrite opens a regular file. Of the flags it heeds only those that say how it is made and written.
func (l *Ledger) OpenToWrite(root *os.Root, name string, flags int, mode os.FileMode) (*os.File, error) {
	const heeded = unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC | unix.O_APPEND | unix.O_SYNC
	if access := flags & unix.O_ACCMODE; access != unix.O_WRONLY && access != unix.O_RDWR {
		return nil, unix.EINVAL
	}
	return l.add(func() (*os.File, error) {
		if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return nil, unix.EACCES
		}
		return root.OpenFile(name, flags&heeded|unix.O_NONBLOCK, mode.Perm())
	})
}

func reopen(file *os.File, flags int) (*os.File, error) {
	return os.OpenFile(fmt.Sprint("/proc/self/fd/", file.Fd()), flags|unix.O_NONBLOCK, 0)
}

func (l *Ledger) add(open func() (*os.File, error)) (*os.File, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.entries) >= l.pruneAt {
		l.prune()
	}
	if l.entries == nil || len(l.entries) >= l.mostFiles {
		return nil, unix.EMFILE
	}
	file, err := open()
	if err != nil {
		return nil, err
	}
	if err := l.record(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (l *Ledger) record(file *os.File) error {
	var info unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &info); err != nil {
		return err
	}
	key := inode{info.Dev, info.Ino}
	if info.Mode&unix.S_IFMT != unix.S_IFREG {
		return unix.EACCES
	} else if l.entries[key] != nil {
		return nil
	}
	own, err := reopen(file, os.O_RDONLY)
	if err == nil {
		l.entries[key] = &entry{file: own, size: roomOf(&info)}
	}
	return err
}

// roomOf leaves out the holes of a file, and the rest of its last block.
func roomOf(info *unix.Stat_t) int64 {
	const blockSize = 512
	return min(info.Size, info.Blocks*blockSize)
}

func (l *Ledger) look(e *entry) {
	const blockSize = 512
	var info unix.Stat_t
	if unix.Fstat(int(e.file.Fd()), &info) != nil {
		return
	}
	size := roomOf(&info)
	if l.isOfMemory {
		size = info.Blocks * blockSize // Room can be made beyond the end.
	}
	e.growth += max(size-e.size, 0)
	e.size = size
}

// Count returns the bytes of memory that the files take, or by how many those on a disk have grown.
func (l *Ledger) Count() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	total := l.settled
	for _, e := range l.entries {
		l.look(e)
		if l.isOfMemory {
			total += e.size
		} else {
			total += e.growth
		}
	}
	return total
}

// Prune lets go of the files that the process no longer uses.
func (l *Ledger) Prune() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.prune()
}

func (l *Ledger) prune() {
	const leastBetween = 16
	lease := unix.F_RDLCK
	if l.isOfMemory {
		lease = unix.F_WRLCK
	}
	for key, e := range l.entries {
		if _, err := unix.FcntlInt(e.file.Fd(), unix.F_SETLEASE, lease); err != nil {
			continue
		}
		l.look(e)
		if !l.isOfMemory {
			l.settled += e.growth
		}
		_ = e.file.Close() // It was only looked at.
		delete(l.entries, key)
	}
	l.pruneAt = min(2*len(l.entries)+leastBetween, l.mostFiles)
}

// Close follows the end of the process.
func (l *Ledger) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.entries {
		_ = e.file.Close() // It was only looked at.
	}
	l.entries = nil
}
