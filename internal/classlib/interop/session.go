package interop

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A session is the conversions for one call.
type session struct {
	thread     *vm.Thread
	objects    *vm.Objects
	marshaller *Marshaller
	// argument returns the integer in a parameter that gives an array's length.
	argument func(index int) int
	cleanups []func()
	// isOutsideCall says that the native value outlives the session, which so can hold no handle open for it.
	isOutsideCall bool
}

func (m *Marshaller) newSession(t *vm.Thread) *session {
	return &session{thread: t, objects: &t.Objects, marshaller: m}
}

func (s *session) later(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

// run cleans up after a function, even if that throws or C jumps out of it. The end of the runtime runs no managed code.
func (s *session) run(convert func()) {
	defer func() {
		failure := recover()
		if _, isJump := failure.(vm.LongJump); isJump {
			s.cleanUp()
		}
		if failure != nil {
			panic(failure)
		}
	}()
	thrown := s.thread.Try(convert)
	s.cleanUp()
	if thrown != nil {
		panic(thrown)
	}
}

func (s *session) cleanUp() {
	for _, cleanup := range s.cleanups {
		cleanup()
	}
}

// allocate returns a zeroed block, which native code may free.
func (s *session) allocate(size int) mem.Addr {
	block := s.thread.Memory.Malloc(mem.Size(size))
	mem.Clear(block, mem.Size(size))
	return block
}

// release frees the block whose address is at a place, and clears that.
func (s *session) release(place mem.Addr) {
	s.thread.Memory.Free(place.LoadAddr())
	place.StoreAddr(0)
}
