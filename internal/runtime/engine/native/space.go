package native

import (
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// A Space is memory for code, followed by memory for the data that the code names by 32-bit distances.
// Machine code is mapped twice, so that no page is both writable and executable.
type Space struct {
	Code, Data mem.Region
	whole      mem.Region
	writable   mem.Region
	// written bounds how much of the writable mapping is resident. lastPage is where the last write ended.
	written  atomic.Int64
	lastPage atomic.Uintptr
}

// NewSpace reserves a space. Pages cost memory only once they are used.
func NewSpace(codeSize, dataSize mem.Size, isExecutable bool) (_ *Space, err error) {
	s := new(Space)
	s.whole, err = mem.Reserve(codeSize + dataSize)
	if err != nil {
		return nil, err
	}
	s.Code = s.whole.Sub(0, codeSize)
	s.Data = s.whole.Sub(mem.Offset(codeSize), dataSize)
	if !isExecutable {
		s.writable = s.Code
		return s, nil
	}
	if err := s.mapCode(); err != nil {
		return nil, fmt.Errorf("mapping memory for code: %w", errors.Join(err, s.whole.Release()))
	}
	return s, nil
}

// mapCode keeps the code in files in memory. It needs several if the process has a limit on the size of one.
func (s *Space) mapCode() (err error) {
	const mostFiles, leastFile = 256, 64 << 10
	fileSize := min(mem.Size(linux.Limit(linux.FileSize)&^(leastFile-1)), s.Code.Size)
	if fileSize == 0 {
		return fmt.Errorf("the size of a file is limited to less than %d KB (ulimit -f)", leastFile>>10)
	}
	s.Code.Size = min(s.Code.Size/fileSize, mostFiles) * fileSize
	s.writable, err = mem.Reserve(s.Code.Size)
	if err != nil {
		return err
	}
	for offset := mem.Offset(0); mem.Size(offset) < s.Code.Size; offset += mem.Offset(fileSize) {
		if err := mapTwice(s.Code.Sub(offset, fileSize), s.writable.Sub(offset, fileSize)); err != nil {
			return errors.Join(err, s.writable.Release())
		}
	}
	return nil
}

func mapTwice(executable, writable mem.Region) error {
	fd, err := linux.MemoryFile("vitro-code", int(executable.Size))
	if err != nil {
		return err
	}
	defer syscall.Close(fd) //nolint:errcheck // The mappings keep the file.
	if err := linux.MapShared(fd, executable.Bytes(), linux.ReadExecute); err != nil {
		return err
	}
	return linux.MapShared(fd, writable.Bytes(), linux.ReadWrite)
}

// MakeAnonymous comes before the first code is written. Linux's perf looks for names in a map only for code that lies in no file.
func (s *Space) MakeAnonymous() error {
	return linux.MapAnonymousTwice(s.Code.Bytes(), s.writable.Bytes())
}

// Whole returns the code and the data together.
func (s *Space) Whole() mem.Region { return s.whole }

// Close unmaps the space.
func (s *Space) Close() error {
	if s.writable == s.Code {
		return s.whole.Release()
	}
	return errors.Join(s.whole.Release(), s.writable.Release())
}

// Writable returns the address through which some bytes of code are about to be written. A page counts towards the size of the
// process once for each mapping that it was used through, so the writable one is trimmed now and then.
func (s *Space) Writable(at mem.Addr, size mem.Size) mem.Addr {
	const mostResident = 256 << 10
	first := at / mem.Addr(mem.PageSize)
	last := at.After(size) / mem.Addr(mem.PageSize)
	newPages := int64(last - first)
	previous := s.lastPage.Swap(uintptr(last))
	if previous != uintptr(first) {
		newPages++
	}
	written := s.written.Add(newPages * int64(mem.PageSize))
	if written > mostResident {
		s.Trim()
	}
	return at - s.Code.Base + s.writable.Base
}

// Prepare gives its pages to some code that is about to be written. A fault in the executable mapping then brings in many at once too.
func (s *Space) Prepare(code mem.Region) {
	s.writable.Sub(mem.Offset(code.Base-s.Code.Base), code.Size).Populate()
}

// Trim takes the pages of the writable mapping out of the process. They keep their content, so others may be writing meanwhile.
func (s *Space) Trim() {
	s.written.Store(0)
	if s.writable != s.Code {
		_ = s.writable.Discard() // The pages only stay.
	}
}

// Wipe is [mem.Region.Wipe] for code.
func (s *Space) Wipe(code mem.Region) error {
	writable := mem.Region{Base: s.Writable(code.Base, code.Size), Size: code.Size}
	if s.writable == s.Code || code.Size < mem.PageSize {
		return writable.Wipe()
	}
	return linux.DiscardShared(writable.Bytes())
}
