package glibc

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// linkerPath is fixed by the processor's ABI.
const linkerPath = "/lib64/ld-linux-x86-64.so.2"

// The entries of the auxiliary vector that describe the program.
const (
	auxHeaders     = 3
	auxHeaderCount = 5
	auxLinkerBase  = 7
	auxEntry       = 9
)

// startCode holds the addresses of the program's own functions. The linker runs the first before any library's initializer.
var startCode struct{ findOriginals, entry mem.Addr }

// started is what the program's main function leaves, and what it needs to return to Go.
var started startState

type startState struct {
	// The linker fills these two.
	dlsym, startMain mem.Addr
	goSP, goFS       mem.Addr //nolint:unused // Assembly uses them.
	// spare is the control block of the first thread. Afterwards, any thread that has none may use it for a moment, under the lock.
	spare     mem.Addr
	spareLock uint32 //nolint:unused // Assembly uses it.
}

// start runs the dynamic linker and the C library's initializers, and returns dlsym.
func start(environment []string) (dlsym mem.Addr, err error) {
	base, entry, err := mapLinker()
	if err != nil {
		return 0, err
	}
	program, err := newImage()
	if err != nil {
		return 0, err
	}
	stack, err := newStack(environment, map[uintptr]mem.Addr{
		auxHeaders:     mem.AddrOf(program.headers[:]),
		auxHeaderCount: mem.Addr(len(program.headers)),
		auxLinkerBase:  base,
		auxEntry:       startCode.entry,
	})
	if err != nil {
		return 0, err
	}
	relaySignals()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Until the program returns, Go's handlers would find no goroutine.
	var all, before unix.Sigset_t
	all.Val[0] = ^uint64(0)
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before); err != nil {
		return 0, err
	}
	started.goFS = segmentBase()
	runLinker(entry, stack)
	err = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	disownSpare()
	return started.dlsym, err
}

// mapLinker returns where the linker lies, and its entry point.
func mapLinker() (base, entry mem.Addr, err error) {
	file, err := os.Open(linkerPath)
	if err != nil {
		return 0, 0, fmt.Errorf("native code needs GNU's C library: %w", err)
	}
	defer file.Close() //nolint:errcheck // The mappings keep it.
	content, err := io.ReadAll(file)
	if err != nil {
		return 0, 0, err
	}
	// Some systems have a stand-in there, which would start the whole process again.
	if !bytes.HasPrefix(content, []byte(elf.ELFMAG)) || !bytes.Contains(content, []byte("\x00GLIBC_PRIVATE\x00")) {
		return 0, 0, errNotGNU(linkerPath)
	}
	header := (*elf.Header64)(unsafe.Pointer(&content[0]))
	segments := unsafe.Slice((*elf.Prog64)(unsafe.Pointer(&content[header.Phoff])), header.Phnum)
	var size uint64
	for _, segment := range segments {
		size = max(size, segment.Vaddr+segment.Memsz)
	}
	whole, err := mem.Reserve(mem.Size(size))
	if err != nil {
		return 0, 0, err
	}
	for _, segment := range segments {
		if elf.ProgType(segment.Type) == elf.PT_LOAD {
			err = errors.Join(err, mapSegment(file, segment, whole.Base))
		}
	}
	return whole.Base, whole.Base + mem.Addr(header.Entry), err
}

// mapSegment lays a part of a file over zeros, which stay where the segment is longer than that part.
func mapSegment(file *os.File, segment elf.Prog64, base mem.Addr) error {
	flags := elf.ProgFlag(segment.Flags)
	protection := unix.PROT_READ
	if flags&elf.PF_W != 0 {
		protection |= unix.PROT_WRITE
	}
	if flags&elf.PF_X != 0 {
		protection |= unix.PROT_EXEC
	}
	intoPage := segment.Vaddr % uint64(mem.PageSize)
	first := base + mem.Addr(segment.Vaddr-intoPage)
	size := intoPage + segment.Filesz
	const fixed = unix.MAP_PRIVATE | unix.MAP_FIXED
	_, err := unix.MmapPtr(int(file.Fd()), int64(segment.Off-intoPage), unsafe.Add(nil, first), uintptr(size), protection, fixed)
	if err != nil {
		return fmt.Errorf("mapping %s: %w", linkerPath, err)
	}
	if segment.Memsz > segment.Filesz {
		mem.Clear(first+mem.Addr(size), mem.Size(mem.AlignUp(size, uint64(mem.PageSize))-size))
	}
	return nil
}

// newStack lays out what Linux gives a new program, and returns the stack pointer. The library keeps pointers into it for good.
func newStack(environment []string, own map[uintptr]mem.Addr) (mem.Addr, error) {
	auxiliary, err := unix.Auxv()
	if err != nil {
		return 0, err
	}
	const room = 1 << 20
	size := room
	for _, text := range slices.Concat(os.Args, environment) {
		size += len(text) + 1 + mem.WordSize
	}
	// The linker makes this stack executable for a library that asks, and that works only on one that grows down.
	pages, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_GROWSDOWN)
	if err != nil {
		return 0, err
	}
	top := mem.AddrOf(pages).After(mem.Size(size))
	words := []mem.Addr{mem.Addr(len(os.Args))}
	for _, list := range [][]string{os.Args, environment} {
		for _, text := range list {
			top = top.Before(mem.Len(text) + 1)
			mem.Put(top, text)
			words = append(words, top)
		}
		words = append(words, 0)
	}
	for _, entry := range auxiliary {
		value, isOwn := own[entry[0]]
		if !isOwn {
			value = mem.Addr(entry[1])
		}
		words = append(words, mem.Addr(entry[0]), value)
	}
	words = append(words, 0, 0)
	const alignment = 16
	top = top.Before(mem.Words(len(words))) &^ (alignment - 1)
	copy(mem.Slice[mem.Addr](top, len(words)), words)
	return top, nil
}

// disownSpare undoes all that ties the first control block to the calling thread. The calls fail only where there was no tie.
func disownSpare() {
	_, _, _ = unix.RawSyscall(unix.SYS_SET_TID_ADDRESS, 0, 0, 0)
	_ = linux.SetRobustList(nil)
	replaceThreadID(started.spare, linux.ThreadID(), linux.MostThreadIDs)

	// The kernel would note in a control block which processor its first thread is on. The threads that follow do as this one does.
	offset := lookUp(started.dlsym, "__rseq_offset")
	if offset != 0 {
		const size, unregister, signature = 32, 1, 0x53053053
		area := started.spare.Add(mem.Load[mem.Offset](offset))
		_, _, _ = unix.RawSyscall6(unix.SYS_RSEQ, uintptr(area), size, unregister, signature, 0, 0)
	}
}
