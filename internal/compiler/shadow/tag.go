package shadow

import (
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Tag is the address of an object with OfObject set, or else the key of a [Record]. A key holds, from the lowest bits
// up, the record's offset, a LocalID, and a count of the record's uses.
type Tag uint64

// The flags in the tag of an object.
const (
	OfObject Tag = 1
	// IsRaw says that the collector would not update the pointer, so the object must be pinned.
	IsRaw Tag = 2
	Flags Tag = mem.WordSize - 1
)

// The tags of the first records.
const (
	// None is that of a plain number, or of a pointer that was not safely derived. Its record lets MethodTables be read.
	None Tag = iota * Tag(RecordSize)
	// Trusted is that of the runtime's own pointers, which may reach anything.
	Trusted
	// Loose is that of a pointer that was safely derived, from an allocation that is no longer known.
	Loose
	// Hidden is that of a managed pointer that was made from one with None.
	Hidden
	FirstFree
)

// The parts of a key.
const (
	LocalShift = 32
	UseShift   = 48
	NextUse    = Tag(1) << UseShift
)

// A LocalID says which variable or stackalloc of the user's a record is for. It outlasts the record. Zero is none.
type LocalID uint16

// Object returns the object that a tag names, or 0.
func (t Tag) Object() mem.Addr {
	if t&OfObject == 0 {
		return 0
	}
	return mem.Addr(t &^ Flags)
}

// Offset returns where a key's record lies.
func (t Tag) Offset() int { return int(uint32(t)) }

// Local returns what a key is for.
func (t Tag) Local() LocalID { return LocalID(t >> LocalShift) }

// A Record gives the bounds of an allocation outside the heap. That lives as long as Key is the tag of its pointers.
type Record struct {
	Key     Tag
	Start   mem.Addr
	Size    mem.Size
	Forbids Uses
	// IsPin says that the record stands for a pinned variable, and Start for its object.
	IsPin bool
}

// Uses are ways to use memory.
type Uses uint32

// The uses.
const (
	Writing Uses = 1 << iota
	AsReferences
	// AsPlain is to write what is no reference. It is forbidden only where the references are, so the checker is asked.
	AsPlain
)

// The layout of records.
const (
	RecordSize    = int(unsafe.Sizeof(Record{}))
	RecordStart   = mem.Offset(unsafe.Offsetof(Record{}.Start))
	RecordLength  = mem.Offset(unsafe.Offsetof(Record{}.Size))
	RecordForbids = mem.Offset(unsafe.Offsetof(Record{}.Forbids))
	RecordIsPin   = mem.Offset(unsafe.Offsetof(Record{}.IsPin))
	RecordSpace   = 1 << 32
	// MostFrameRecords is how many a frame may have.
	MostFrameRecords = 256
)

// Record views the record at an offset.
func (m *Memory) Record(offset int) *Record { return mem.At[Record](m.Records.Add(mem.Offset(offset))) }

// End makes the record's key stale, and keeps the count of its uses.
func (r *Record) End() { r.Key &^= 1<<LocalShift - 1 }

// Value is the shadow of a value. That of a vector goes on in the words after each field.
// For a parameter that is passed in memory, Tag is the address that it was copied from.
type Value struct {
	Tag       Tag
	_         [3]Tag
	Undefined uint64
	_         [3]uint64
}

// Thread is what a thread's checked code keeps beside its context.
type Thread struct {
	// Frames take their records like a stack. Top is the offset of the next. Those that start past Limit share
	// some that lie MostFrameRecords after it, and their pointers are trusted.
	Top, Limit int
	// Operand is the last argument of a request to the checker.
	Operand mem.Addr
	// Lane is the mask that the next ir.RetagLane takes.
	Lane    int64
	Results [ir.MaxResults]Value
	// Later arguments are taken as defined and untagged.
	Args [MostArgs]Value
}

// The layout of a Thread.
const (
	MostArgs       = 32
	ValueSize      = int(unsafe.Sizeof(Value{}))
	ValueUndefined = int(unsafe.Offsetof(Value{}.Undefined))
	ThreadSize     = int(unsafe.Sizeof(Thread{}))
	ThreadTop      = int(unsafe.Offsetof(Thread{}.Top))
	ThreadLimit    = int(unsafe.Offsetof(Thread{}.Limit))
	ThreadOperand  = int(unsafe.Offsetof(Thread{}.Operand))
	ThreadLane     = int(unsafe.Offsetof(Thread{}.Lane))
	ThreadResults  = int(unsafe.Offsetof(Thread{}.Results))
	ThreadArgs     = int(unsafe.Offsetof(Thread{}.Args))
)
