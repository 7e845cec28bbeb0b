package system

import (
	"errors"
	"math"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// Every call that puts bytes in a file of a granted folder, or makes it longer, is paid for out of the runtime's allowance. One that does
// not fit fails whole, with EDQUOT.
//
// The class library often makes room in a file and then fills it. That must not count twice, so the room is remembered as prepaid.

// A meter counts for one open file.
type meter struct {
	// mu is held during a call, so that the file's length and position stay as they were found.
	mu      sync.Mutex
	prepaid prepaid
}

// A prepaid is a stretch of a file that has been paid for, and how many bytes may still be written there for nothing.
type prepaid struct{ start, end, left int64 }

func (p *prepaid) overlap(start, end int64) int64 { return max(min(end, p.end)-max(start, p.start), 0) }

// reserve returns the cost of making room.
func (p *prepaid) reserve(start, end int64) (cost int64) {
	if end <= start {
		return 0
	}
	cost = end - start - p.overlap(start, end)
	if start > p.end || end < p.start {
		*p = prepaid{start: start, end: end}
	}
	*p = prepaid{min(start, p.start), max(end, p.end), p.left + cost}
	return cost
}

// write returns the cost of writing to a file of some length. A gap before the bytes is room.
func (p *prepaid) write(length, offset, size int64) (cost int64) {
	gap := p.reserve(length, offset)
	free := min(p.left, p.overlap(offset, offset+size))
	p.left -= free
	return gap + size - free
}

// newMeter returns nil if there is no limit, or for what is not stored, such as a FIFO.
func (ds *Descriptors) newMeter(fd int) *meter {
	var s unix.Stat_t
	if ds.process.Writing == nil || unix.Fstat(fd, &s) == nil && s.Mode&unix.S_IFMT != unix.S_IFREG {
		return nil
	}
	return new(meter)
}

func (ds *Descriptors) meterOf(d Descriptor) *meter {
	if ds.process.Writing == nil {
		return nil
	}
	return ds.holdingOf(d).meter
}

// paying makes a call on a file if its cost fits. One that fails costs nothing.
func (ds *Descriptors) paying(d Descriptor, costOf func(p *prepaid, length int64) int64, change func() error) error {
	m := ds.meterOf(d)
	if m == nil {
		return change()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	after := m.prepaid
	cost := costOf(&after, lengthOf(int(d)))
	if err := ds.process.Writing.Take(cost); err != nil {
		return err
	}
	if err := change(); err != nil {
		ds.process.Writing.Give(cost)
		return err
	}
	m.prepaid = after
	return nil
}

// lengthOf is zero for what is no file.
func lengthOf(fd int) int64 {
	var s unix.Stat_t
	_ = unix.Fstat(fd, &s) // The call that follows meets the error.
	return s.Size
}

// atPosition is the offset of a call that uses the file's own.
const atPosition = -1

func offsetIn(fd int, offset int64) int64 {
	if offset == atPosition {
		offset, _ = unix.Seek(fd, 0, unix.SEEK_CUR) // The call that follows meets the error.
	}
	return offset
}

// writing makes a call that writes up to so many bytes.
func (ds *Descriptors) writing(d Descriptor, offset, size int64, write func() (int, error)) (n int, err error) {
	if size <= 0 || ds.meterOf(d) == nil {
		return write()
	}
	var cost int64
	err = ds.paying(d, func(p *prepaid, length int64) int64 {
		if flags, _ := unix.FcntlInt(uintptr(d), unix.F_GETFL, 0); flags&unix.O_APPEND != 0 {
			offset = length
		}
		cost = p.write(length, offsetIn(int(d), offset), size)
		return cost
	}, func() error {
		n, err = write()
		return err
	})
	if err == nil {
		ds.process.Writing.Give(min(size-int64(n), cost))
	}
	return n, err
}

// extentOf returns where a call of [Descriptors.Transfer] writes, and how much. That is nothing for one that reads.
func extentOf(number uintptr, data mem.Addr, count int32, offset int64) (at, size int64) {
	switch number {
	case unix.SYS_WRITE:
		return atPosition, int64(uint32(count))
	case unix.SYS_PWRITE64:
		return offset, int64(uint32(count))
	case unix.SYS_WRITEV:
		return atPosition, bytesIn(data, count)
	case unix.SYS_PWRITEV:
		return offset, bytesIn(data, count)
	}
	return 0, 0
}

// bytesIn adds up the sizes of some buffers. It is zero for a list that the system refuses.
func bytesIn(vectors mem.Addr, count int32) (size int64) {
	type vector struct{ _, size uint64 }
	if vectors == 0 || count < 0 || count > mostVectors {
		return 0
	}
	for _, v := range mem.Slice[vector](vectors, int(count)) {
		size += int64(min(v.size, math.MaxInt32))
	}
	return size
}

// Truncate is ftruncate(2). Like those below, it is for a thread that is in a system call already.
func (ds *Descriptors) Truncate(d Descriptor, size int64) error {
	costOf := func(p *prepaid, length int64) int64 { return p.reserve(length, size) }
	return ds.paying(d, costOf, func() error { return unix.Ftruncate(ds.Number(d), size) })
}

// TruncatePath is truncate(2).
func (ds *Descriptors) TruncatePath(name string, size int64) error {
	fd, err := ds.OpenFile(name, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer ds.closeNumber(fd) //nolint:errcheck // Nothing is written through it.
	return ds.Truncate(Descriptor(fd), size)
}

// Allocate is fallocate(2). Under a limit it has none of the modes that move a file's content.
func (ds *Descriptors) Allocate(d Descriptor, mode uint32, offset, size int64) error {
	if mode&^unix.FALLOC_FL_KEEP_SIZE != 0 && ds.meterOf(d) != nil {
		return unix.EOPNOTSUPP
	}
	costOf := func(p *prepaid, length int64) int64 { return p.reserve(min(offset, length), offset+size) }
	return ds.paying(d, costOf, func() error {
		err := unix.Fallocate(ds.Number(d), mode, offset, size)
		if !errors.Is(err, unix.EOPNOTSUPP) || ds.meterOf(d) == nil {
			return err
		}
		// A sandbox that counts bytes refuses the call. The room is paid for all the same.
		if mode == 0 && lengthOf(ds.Number(d)) < offset+size {
			return unix.Ftruncate(ds.Number(d), offset+size)
		}
		return nil
	})
}

// CopyRange is copy_file_range(2).
func (ds *Descriptors) CopyRange(from Descriptor, fromOffset *int64, to Descriptor, toOffset *int64, size, flags int) (int, error) {
	return ds.copying(from, fromOffset, to, toOffset, size, func(size int) (int, error) {
		return unix.CopyFileRange(ds.Number(from), fromOffset, ds.Number(to), toOffset, size, flags)
	})
}

// SendFile is sendfile(2).
func (ds *Descriptors) SendFile(to, from Descriptor, offset *int64, size int) (int, error) {
	return ds.copying(from, offset, to, nil, size, func(size int) (int, error) {
		return unix.Sendfile(ds.Number(to), ds.Number(from), offset, size)
	})
}

// copying asks for no more than the source has, since programs often name the largest size in order to copy all.
func (ds *Descriptors) copying(
	from Descriptor, fromOffset *int64, to Descriptor, toOffset *int64, size int, copyUpTo func(size int) (int, error),
) (int, error) {
	if ds.meterOf(to) == nil {
		return copyUpTo(size)
	}
	given := func(offset *int64) int64 {
		if offset == nil {
			return atPosition
		}
		return *offset
	}
	source := ds.Number(from)
	left := max(lengthOf(source)-offsetIn(source, given(fromOffset)), 0)
	size = int(min(uint64(size), uint64(left)))
	return ds.writing(to, given(toOffset), int64(size), func() (int, error) { return copyUpTo(size) })
}

// mapping makes a call that maps a file so that it can be written. All of the file that it shows counts as written, once.
func (ds *Descriptors) mapping(d Descriptor, offset, size int64, mapFile func() error) error {
	costOf := func(p *prepaid, length int64) int64 {
		return p.write(length, min(offset, length), max(min(size, length-offset), 0))
	}
	return ds.paying(d, costOf, mapFile)
}
