// Package abi is what generated code, the collector and the runtime agree on: the layout of objects, MethodTables and
// a thread's context, and the helpers that generated code may ask the runtime for.
package abi

import "github.com/vitro/vitro/internal/base/mem"

// Offsets from an object's address, which is that of its MethodTable pointer. CoreLib reads all but the header.
const (
	HeaderOffset      mem.Offset = -8 // a Header
	LockOffset        mem.Offset = -4 // 32 bits; zero while no thread holds the object's monitor
	HeaderSize                   = 8
	FieldsOffset      mem.Offset = 8
	LengthOffset      mem.Offset = 8 // of an array or a string; 32 bits
	StringCharsOffset mem.Offset = 12
	ArrayDataOffset   mem.Offset = 16 // a multi-dimensional array has its lengths and lower bounds here, then its elements

	MinObjectSize  = 24
	ArrayBaseSize  = 24 // plus 8 for each dimension, unless it is a vector
	StringBaseSize = 22

	MaxArrayLength  = 0x7FFFFFC7
	MaxStringLength = 0x3FFFFFDF

	// MaxInlineAlloc is the size of the largest object that generated code allocates without the runtime.
	MaxInlineAlloc = 4608

	// NullPageSize bounds the addresses at which a fault counts as a null reference.
	NullPageSize = 64 << 10
)

// Header is the first half of the word before an object.
type Header uint32

// The parts of a Header.
const (
	HeaderHashMask        Header = 1<<26 - 1 // zero until one is asked for
	HeaderGenerationShift        = 26
	HeaderGenerationMask  Header = 3 << HeaderGenerationShift
	HeaderImmovable       Header = 1 << 28
	HeaderNoFinalize      Header = 1 << 29
	// The last two are for the checker.
	HeaderInterned Header = 1 << 30
	HeaderReturned Header = 1 << 31 // to a pool
)

// Hash codes come from a linear congruential generator, less its weak low bits.
const HashMultiplier, HashIncrement, HashWeakBits = 1664525, 1013904223, 6

// LockOwnerMask picks the owner from an object's lock.
const LockOwnerMask = 1<<16 - 1

// Offsets in a MethodTable. CoreLib reads the first 64 bytes, except where marked as ours.
const (
	MTFlags          mem.Offset = 0 // MTFlag; the low half is the component size, if there is one
	MTBaseSize       mem.Offset = 4 // 32 bits; counts the header
	MTTypeID         mem.Offset = 8 // ours; 32 bits
	MTParent         mem.Offset = 16
	MTRefMap         mem.Offset = 24 // ours; where an instance holds references, as the heap encodes it
	MTAuxiliary      mem.Offset = 32
	MTRefBits        mem.Offset = 40 // ours; the same as a bit for each word, if that is enough, else 0
	MTElementType    mem.Offset = 48
	MTNullableOffset mem.Offset = 56
	MTNullableSize   mem.Offset = 60
	MTCastCache      mem.Offset = 64 // ours; a type cache that gives 1 for the types that can be cast to this one, else 0
	MTVTable         mem.Offset = 80 // ours; a code address for each virtual slot

	MTAlignment = 16
)

// Offsets in a MethodTable's auxiliary data.
const (
	AuxFlags      mem.Offset = 0
	AuxTypeObject mem.Offset = 16
	AuxSize                  = 24
)

// A type handle with TypeDescTag set points into a TypeDesc: a pointer, byref, function pointer or generic parameter.
const (
	TypeDescTag                   = 2
	TypeDescKind       mem.Offset = 0
	TypeDescTypeObject mem.Offset = 8
	TypeDescTypeID     mem.Offset = 16 // ours
	TypeDescSize                  = 24
)

// MTFlag is the first word of a MethodTable.
type MTFlag uint32

// The categories, of which a MethodTable has one.
const (
	CategoryMask      MTFlag = 0xF0000
	CategoryClass     MTFlag = 0x00000
	CategoryStruct    MTFlag = 0x40000
	CategoryNullable  MTFlag = 0x50000
	CategoryEnum      MTFlag = 0x60000
	CategoryPrimitive MTFlag = 0x70000
	CategoryArray     MTFlag = 0x80000
	CategoryVector    MTFlag = 0xA0000
	CategoryInterface MTFlag = 0xC0000
)

// The other flags. Those in the low half apply only without HasComponentSize.
const (
	HasDefaultConstructor    MTFlag = 0x200
	IsGenericInstance        MTFlag = 0x10
	IsGenericDefinition      MTFlag = 0x30
	IsByRefLike              MTFlag = 0x1000
	HasFinalizer             MTFlag = 0x100000
	IsCollectible            MTFlag = 0x200000
	ContainsReferences       MTFlag = 0x1000000
	IsDynamicCastable        MTFlag = 0x10000000
	ContainsGenericVariables MTFlag = 0x20000000
	HasUnlistedInterfaces    MTFlag = 0x40000000 // a miss in the interface map is not final
	HasComponentSize         MTFlag = 0x80000000
	ComponentSizeMask        MTFlag = 0xFFFF
)

// A type cache maps MethodTables to words, and serves casts, interface calls and generic virtual calls alike.
//
// A reader loads the mask, then the table, and looks at the entry at table + (methodTable & mask). If its key is
// another MethodTable it tries the following entries, without wrapping, up to a zero key, and then asks the runtime.
const (
	CacheTable mem.Offset = 0
	CacheMask  mem.Offset = 8 // 32 bits
	CacheSize             = 16

	CacheEntryKey   mem.Offset = 0
	CacheEntryValue mem.Offset = 8
	CacheEntrySize             = 16
)

// Offsets of a delegate's fields.
const (
	DelegateTarget          mem.Offset = 8
	DelegateMethodBase      mem.Offset = 16
	DelegateMethodPtr       mem.Offset = 24 // called with the target as its first argument
	DelegateMethodPtrAux    mem.Offset = 32 // what the thunk of an open delegate goes on to
	DelegateInvocationList  mem.Offset = 40
	DelegateInvocationCount mem.Offset = 48
)

// InstanceSize returns the size of an object that is no array, header included, given that of its fields.
func InstanceSize(fields mem.Size) mem.Size {
	return max(MinObjectSize, mem.Size(HeaderSize+FieldsOffset)+mem.AlignUp(fields, mem.WordSize))
}
