// Package metadata reads .NET assemblies: the PE container, the ECMA-335 tables and heaps, signatures, custom
// attribute values and portable PDBs.
//
// A [Module] is read in place, and nothing but its headers is looked at until it is asked for. It is safe for
// concurrent use. Strings and byte slices that it returns point into its memory, which is outside Go's heap and never
// moves, so managed code may hold their addresses. They die with [Module.Close]: clone what must outlive the module.
// A name is always followed in memory by a zero byte.
//
// image.go, mapping.go and packed.go read the file. schema.go and tables.go find the rows, which rows.go decodes and
// index.go, lookups.go and members.go search. blob.go, signature*.go, attribute.go and marshal.go parse blobs. builder.go
// grows a module for Reflection.Emit, and strip.go cuts one down.
//
// # Errors
//
// A function that returns an error never panics. The accessors of rows, heaps and lists, which return none, panic with
// a *[FormatError] when the token is not a row of their table or the row is malformed. A caller stops that panic at its
// own boundary with
//
//	defer metadata.Recover(&err)
package metadata
