package system

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// A Descriptor is an open file, as the program knows it. The class library passes it as a native integer.
type Descriptor int

const noDescriptor Descriptor = -1

// Descriptors lists the files that a confined runtime has opened. It can use no others: its 0, 1 and 2 are not the process's.
//
// One that may load libraries can use any other too, since a library may have opened it. A library may also close one of the
// runtime's, whose number then goes to someone else. So such a runtime remembers which file each of its descriptors had.
type Descriptors struct {
	process *platform.Process

	mu    sync.RWMutex
	owned map[int]holding
	files map[int]fileID
	// hasRefused says that the limit has been reached at some time.
	hasRefused atomic.Bool
}

// A holding is what is known of one of a confined runtime's descriptors.
type holding struct {
	ownership ownership
	// meter is nil unless what is written counts against a limit.
	meter *meter
	// dialed is nil but for a socket that is connected through the Dial of the grants.
	dialed *connection
	// release, if not nil, is called when the runtime closes the descriptor.
	release func()
}

type fileID struct{ device, inode uint64 }

// fileOf returns the zero value for a descriptor that is closed.
func fileOf(fd int) fileID {
	var s unix.Stat_t
	if unix.Fstat(fd, &s) != nil {
		return fileID{}
	}
	return fileID{s.Dev, s.Ino}
}

// dropClosed forgets the descriptors that a library has closed. It needs the lock.
func (ds *Descriptors) dropClosed() {
	for fd, file := range ds.files {
		if fileOf(fd) != file {
			delete(ds.owned, fd)
			delete(ds.files, fd)
		}
	}
}

// An ownership says what the runtime may do with a descriptor. The system lets a file's owner change its permissions and times through
// any descriptor, even one that is only for reading, so that right has to be remembered from when the file was opened.
type ownership uint8

const (
	notOwned ownership = iota
	usable
	changeable
)

// Number returns the system's number for a descriptor, which is -1 if it is not the runtime's.
func (ds *Descriptors) Number(d Descriptor) int {
	if ds.process.IsConfined() && ds.holdingOf(d).ownership == notOwned {
		return -1
	}
	return int(d)
}

func (ds *Descriptors) holdingOf(d Descriptor) holding {
	ds.mu.RLock()
	defer ds.mu.RUnlock()
	h, isOwned := ds.owned[int(d)]
	if !isOwned && d > standardError && ds.process.HasNativeLibraries() {
		return holding{ownership: changeable}
	}
	return h
}

// amend changes what is known of a descriptor, if the runtime still has it.
func (ds *Descriptors) amend(d Descriptor, change func(*holding)) (isOwned bool) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	h, isOwned := ds.owned[int(d)]
	if isOwned {
		change(&h)
		ds.owned[int(d)] = h
	}
	return isOwned
}

// changeFile makes a call that changes the permissions or times of an open file, if the grants allow it.
func (ds *Descriptors) changeFile(c call, d Descriptor, change func(fd int) error) int32 {
	return c.Status(func() error {
		if ds.process.IsConfined() && ds.holdingOf(d).ownership == usable {
			return unix.EROFS
		}
		return change(ds.Number(d))
	})
}

// ChangeMode is fchmod(2). It sets no special bits for a confined runtime.
func (ds *Descriptors) ChangeMode(c call, d Descriptor, mode uint32) int32 {
	if ds.process.IsConfined() {
		mode &= 0o777
	}
	return ds.changeFile(c, d, func(fd int) error { return unix.Fchmod(fd, mode) })
}

// ChangeTimes is futimens(3).
func (ds *Descriptors) ChangeTimes(c call, d Descriptor, times mem.Addr) int32 {
	return ds.changeFile(c, d, func(fd int) error { return linux.SetOpenFileTimes(fd, mem.At[[2]unix.Timespec](times)) })
}

// Open is open(2), for the files that the runtime sees.
func (ds *Descriptors) Open(c call, name string, flags int, mode uint32) Descriptor {
	d := Descriptor(c.Count(func() (int, error) { return ds.OpenFile(name, flags, mode) }))
	if d == noDescriptor || !ds.process.Files.IsInFS(name) || ds.payForCopy(c, d) {
		return d
	}
	_ = ds.Close(c, d) // It has not been used.
	return Descriptor(int(c.Fail(unix.ENOMEM)))
}

// payForCopy takes the size of a file that lies in memory from the budget, until it is closed. It reports whether that fits.
func (ds *Descriptors) payForCopy(c call, d Descriptor) bool {
	if seals, err := unix.FcntlInt(uintptr(d), unix.F_GET_SEALS, 0); err != nil || seals&unix.F_SEAL_WRITE == 0 {
		return true
	}
	size := mem.Size(lengthOf(int(d)))
	if !c.Thread.Memory.TryReserve(size) {
		return false
	}
	budget := c.Thread.Runtime.Budget
	ds.amend(d, func(h *holding) { h.release = func() { budget.Give(size) } })
	return true
}

// OpenFile is Open for a thread that is in a system call already. It is not for reading.
func (ds *Descriptors) OpenFile(name string, flags int, mode uint32) (int, error) {
	if !ds.process.IsConfined() {
		return ds.process.Open(name, flags, mode)
	}
	// A file that cannot be kept open must not be made or emptied.
	if !ds.hasRoom() {
		return -1, unix.EMFILE
	}
	fd, err := ds.process.Open(name, flags, mode)
	switch {
	case err != nil:
		return -1, err
	case !ds.process.Files.MayChange(name):
		return ds.ownAs(holding{ownership: usable}, fd)
	}
	return ds.ownAs(holding{ownership: changeable, meter: ds.newMeter(fd)}, fd)
}

// Duplicate runs a system call that returns a copy of a descriptor, which may take the place of another.
func (ds *Descriptors) Duplicate(c call, d Descriptor, dup func(fd int) (int, error)) Descriptor {
	return Descriptor(c.Count(func() (int, error) {
		fd, err := dup(ds.Number(d))
		if err != nil {
			return -1, err
		}
		h := ds.holdingOf(d)
		h.release = nil
		return ds.ownAs(h, fd)
	}))
}

// mostByDefault keeps one runtime from using up the process's descriptors.
var mostByDefault = sync.OnceValue(func() int { return linux.Limit(linux.OpenFiles) / 4 })

func (ds *Descriptors) most() int { return cmp.Or(ds.process.Grants.MaxOpenFiles, mostByDefault()) }

func (ds *Descriptors) hasRoom() bool {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return ds.findRoom()
}

// findRoom reports whether the runtime may have one more descriptor. It needs the lock.
func (ds *Descriptors) findRoom() bool {
	if len(ds.owned) >= ds.most() {
		ds.dropClosed()
	}
	if len(ds.owned) >= ds.most() {
		ds.hasRefused.Store(true)
		return false
	}
	return true
}

// Own records the descriptor that a system call has just returned as the runtime's. No safepoint may come between the two, or the
// runtime could end and leave it open. Open and Duplicate do this themselves, since their results may have fewer rights.
func (ds *Descriptors) Own(fd int, err error) (int, error) {
	if err != nil {
		return fd, err
	}
	return ds.ownAs(holding{ownership: changeable}, fd)
}

func (ds *Descriptors) ownAs(h holding, fd int) (int, error) {
	if !ds.process.IsConfined() {
		return fd, nil
	}
	replaced, fits := ds.record(h, fd)
	if !fits {
		return -1, errors.Join(unix.EMFILE, unix.Close(fd))
	}
	if replaced.release != nil {
		replaced.release()
	}
	return fd, nil
}

func (ds *Descriptors) record(h holding, fd int) (replaced holding, fits bool) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	replaced, isReplacing := ds.owned[fd]
	if !isReplacing && !ds.findRoom() {
		return replaced, false
	}
	if ds.owned == nil {
		ds.owned = map[int]holding{}
		ds.files = map[int]fileID{}
	}
	ds.owned[fd] = h
	if ds.process.HasNativeLibraries() {
		ds.files[fd] = fileOf(fd)
	}
	return replaced, true
}

// Pipe is pipe2(2). The runtime gets both ends or neither.
func (ds *Descriptors) Pipe(flags int) ([2]int32, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], flags); err != nil {
		return [2]int32{}, err
	}
	if _, err := ds.Own(ends[0], nil); err != nil {
		return [2]int32{}, errors.Join(err, unix.Close(ends[1]))
	}
	if _, err := ds.Own(ends[1], nil); err != nil {
		return [2]int32{}, errors.Join(err, ds.closeNumber(ends[0]))
	}
	return [2]int32{int32(ends[0]), int32(ends[1])}, nil
}

// opening runs a system call that makes a descriptor. If that fails it sets errno.
func (ds *Descriptors) opening(c call, open func() (int, error)) Descriptor {
	return Descriptor(c.Count(func() (int, error) { return ds.Own(open()) }))
}

// Close closes a descriptor. The standard streams of a confined runtime stay open.
func (ds *Descriptors) Close(c call, d Descriptor) (err error) {
	if ds.isStream(d) {
		return nil
	}
	fd := ds.Number(d)
	c.Thread.Block(func() { err = ds.closeNumber(fd) })
	return err
}

func (ds *Descriptors) closeNumber(fd int) error {
	ds.mu.Lock()
	h := ds.owned[fd]
	delete(ds.owned, fd)
	delete(ds.files, fd)
	ds.mu.Unlock()
	if h.release != nil {
		defer h.release()
	}
	return unix.Close(fd)
}

// disconnect makes every descriptor one on which nothing waits, without freeing its number while a thread may use it.
func (ds *Descriptors) disconnect() {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.dropClosed()
	// Each has the same file from now on.
	clear(ds.files)
	if len(ds.owned) == 0 {
		return
	}
	if idle, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC); err == nil {
		for fd := range ds.owned {
			_ = unix.Dup3(idle, fd, unix.O_CLOEXEC) // It is tried again while a thread is left.
		}
		_ = unix.Close(idle)
	}
}

func (ds *Descriptors) closeAll() (err error) {
	ds.dropClosed()
	for fd := range ds.owned {
		err = errors.Join(err, unix.Close(fd))
	}
	return err
}

// Transfer makes a system call that reads or writes so many bytes or buffers, at an offset if it takes one.
func (ds *Descriptors) Transfer(c call, number uintptr, fd Descriptor, data mem.Addr, count int32, offset int64) int {
	transfer := func() (int, error) {
		n, _, errno := unix.Syscall6(number, uintptr(ds.Number(fd)), uintptr(data), uintptr(uint32(count)), uintptr(offset), 0, 0)
		return int(n), errnoOf(0, 0, errno)
	}
	if ds.process.Writing == nil {
		return c.Count(transfer)
	}
	at, size := extentOf(number, data, count, offset)
	return c.Count(func() (int, error) { return ds.writing(fd, at, size, transfer) })
}

// control is fcntl(2).
func (ds *Descriptors) control(c call, fd Descriptor, command, argument int) int32 {
	result, err := unix.FcntlInt(uintptr(ds.Number(fd)), command, argument)
	return int32(c.Result(result, err))
}

// openInto is opening for a function that stores the descriptor and returns an error code.
func (ds *Descriptors) openInto(c call, result mem.Ptr[Descriptor], open func() (int, error)) errorCode {
	if result == 0 {
		return badAddress
	}
	result.Set(ds.opening(c, open))
	if result.Get() == noDescriptor {
		return codeOf(unix.Errno(c.Thread.Context.Errno()))
	}
	return 0
}

// isStream reports whether a descriptor is a standard stream of a confined runtime, which is no file of the system.
func (ds *Descriptors) isStream(d Descriptor) bool {
	return ds.process.IsConfined() && d >= standardInput && d <= standardError
}
