// Package irgen writes IR for values of .NET's types. The importer and its intrinsics share it. It knows nothing of IL.
//
// A [Builder] adds scalar operations and blocks to a function (builder.go), and loads and stores scalars at a [Place]
// (place.go). A [Memory] does the same for an [Item], a value of any type (memory.go), and makes, boxes and casts objects
// (objects.go). A [Shape] says which scalars a type's values consist of (shape.go). Whatever the checker must know of an
// access goes through a [Marker] (marker.go).
//
// # Structs
//
// A struct of up to four scalars travels as those. Another of up to 32 bytes travels as its words. A larger one is passed
// as a copy in memory, and returned through an address that comes after all arguments.
package irgen
