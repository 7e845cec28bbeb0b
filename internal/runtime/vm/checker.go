package vm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Checker finds misuse of memory. Checked code keeps it informed of what the program does, and the runtime tells it here what
// Go code does for the program. A plain run has [Unchecked].
type Checker interface {
	// Attach is called before a thread runs, and returns what to use in place of its runner. Detach is called after it has ended.
	Attach(t *Thread, runner Runner) Runner
	Detach(t *Thread)
	// Exit is called before a normal end of the runtime.
	Exit(t *Thread)
	// Wrap returns what stands for a method, given what otherwise would. Either may be nil.
	Wrap(m *types.Method, native Native) Native

	// Examine answers [abi.HelperExamine], and GiveBack [abi.HelperGiveBack].
	Examine(t *Thread, site, first, second mem.Word) mem.Word
	GiveBack(t *Thread, array Object, clears bool) Object

	// Realloc takes the place of [NativeMemory.Realloc]. Free reports whether it has dealt with the block.
	Realloc(t *Thread, block mem.Addr, size, alignment uint) mem.Addr
	Free(t *Thread, block mem.Addr) bool
	// Access is called before Go code reads or writes memory that its arguments point to.
	Access(t *Thread, r mem.Region, isWrite bool)
	// Filled is called after Go code has written what may include pointers.
	Filled(t *Thread, r mem.Region)
	// Reuse is told of memory that has lost its old contents.
	Reuse(r mem.Region)

	// EnterFromC is called before C calls back, with the [abi.CFrame] that lies below C's own frames.
	EnterFromC(t *Thread, frame mem.Addr)
	// Export is told of the function pointer that a delegate is given.
	Export(t *Thread, pointer mem.Addr)
	// CallDead is told of a call to a collected delegate of a class, or with nil to no function.
	CallDead(t *Thread, pointer mem.Addr, class *types.Type)
	// Quarantines reports whether freed code and function pointers must never be reused, so that a stale use can be told.
	Quarantines() bool
}

// Unchecked is the [Checker] that checks nothing.
type Unchecked struct{}

func (Unchecked) Attach(_ *Thread, runner Runner) Runner          { return runner }
func (Unchecked) Detach(*Thread)                                  {}
func (Unchecked) Exit(*Thread)                                    {}
func (Unchecked) Wrap(_ *types.Method, native Native) Native      { return native }
func (Unchecked) Examine(_ *Thread, _, _, _ mem.Word) mem.Word    { return 0 }
func (Unchecked) GiveBack(_ *Thread, array Object, _ bool) Object { return array }
func (Unchecked) Free(*Thread, mem.Addr) bool                     { return false }
func (Unchecked) Access(*Thread, mem.Region, bool)                {}
func (Unchecked) Filled(*Thread, mem.Region)                      {}
func (Unchecked) Reuse(mem.Region)                                {}
func (Unchecked) EnterFromC(*Thread, mem.Addr)                    {}
func (Unchecked) Export(*Thread, mem.Addr)                        {}
func (Unchecked) CallDead(*Thread, mem.Addr, *types.Type)         {}
func (Unchecked) Quarantines() bool                               { return false }

func (Unchecked) Realloc(t *Thread, block mem.Addr, size, alignment uint) mem.Addr {
	return t.Memory.ReallocUnchecked(block, size, alignment)
}
