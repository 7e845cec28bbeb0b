package ir

// A Guard is what an OpGuard stands before. Only IR that is imported for the checker has any, and package guard turns
// them into tests.
type Guard int64

// The guards, with their operands. Field is the type that is meant, if any.
const (
	GuardRead       Guard = iota // (address, size) Managed; and with Element, (address, size, array)
	GuardWrite                   // likewise
	GuardClear                   // likewise, for zeros, which fit any type
	GuardMove                    // (to, from, size) Barrier if both hold references
	GuardClass                   // (object): Field is the class that it is used as
	GuardFirstField              // likewise, for a store to where an array has its length
	GuardCall                    // (function pointer): Field is the signature
	GuardRent                    // (array) that a pool hands out
	GuardUndefined               // (array) whose elements are not to be relied on
	GuardRequest                 // (size) of the native block that the library is about to ask for, before it rounds that up
	GuardRoot                    // (word) that a variable now holds; Field is the variable
)

// A Retag says how an OpRetag changes what a pointer may do.
type Retag int64

// The changes.
const (
	RetagRaw     Retag = iota // the collector no longer sees it
	RetagManaged              // the collector sees it from now on
	RetagObject               // it is a reference, though it was copied as a number
	RetagLane                 // of any scalar: it is undefined if vector code has branched on an undefined lane since the last of these
)

// A Role is what the checker must know of a local.
type Role uint8

// The roles.
const (
	PlainLocal     Role = iota
	PinningLocal        // it pins the object that it points into
	UndefinedLocal      // nothing clears it
)
