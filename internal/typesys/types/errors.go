package types

import (
	"fmt"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// An ErrorKind says which .NET exception reports an [Error].
type ErrorKind uint8

// The kinds of error.
const (
	TypeLoad ErrorKind = iota
	MissingMethod
	MissingField
	FileNotFound
	FileLoad
	BadImage
	InvalidProgram
	AmbiguousImplementation
	EntryPointNotFound
	AbstractInstance

	// Unresolved is not final: only the context's managed callbacks can say where an assembly is. The caller runs
	// them, reports what they find through [Context.Record], and repeats the whole operation.
	Unresolved
	// Uncreated is not final either: a handler of the TypeResolve event may finish a type that is being emitted.
	Uncreated
)

// IsFinal reports whether managed code can do nothing about an error.
func (k ErrorKind) IsFinal() bool { return k < Unresolved }

// Exception returns the exception's type.
func (k ErrorKind) Exception() contract.Type {
	return [...]contract.Type{
		TypeLoad:                contract.TypeLoadException,
		MissingMethod:           contract.MissingMethodException,
		MissingField:            contract.MissingFieldException,
		FileNotFound:            contract.FileNotFoundException,
		FileLoad:                contract.FileLoadException,
		BadImage:                contract.BadImageFormatException,
		InvalidProgram:          contract.InvalidProgramException,
		AmbiguousImplementation: contract.AmbiguousImplementationException,
		EntryPointNotFound:      contract.EntryPointNotFoundException,
		AbstractInstance:        contract.InvalidOperationException,
		Unresolved:              contract.FileNotFoundException,
		Uncreated:               contract.TypeLoadException,
	}[k]
}

// An HResult is the number by which .NET knows a failure.
type HResult uint32

// An Error is a failure to load or bind something.
type Error struct {
	Kind    ErrorKind
	Message string  // the exception's whole message
	Status  HResult // zero for the exception's usual one

	TypeName, MemberName string
	FileName             string       // of an assembly that could not be loaded
	Assembly             AssemblyName // the assembly at fault, or the one that was asked for

	Context   *Context  // for Unresolved: whose callbacks to run
	Requester *Assembly // for Unresolved: who asked, if known
	Type      *Type     // for Uncreated

	Cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// Catch, when deferred, turns the panic of a lazy accessor or of a malformed image into *err. Other panics go on.
func Catch(err *error) {
	failure := recover()
	if e := AsError(failure); e != nil {
		*err = e
	} else if failure != nil {
		panic(failure)
	}
}

// AsError returns the error for something that this package or package metadata panics with, and nil for anything else.
func AsError(failure any) *Error {
	switch failure := failure.(type) {
	case *Error:
		return failure
	case *metadata.FormatError:
		return &Error{Kind: BadImage, Message: "Bad IL format: " + failure.Error(), Cause: failure}
	}
	return nil
}

// Try calls load, and returns the error that it panics with.
func Try[T any](load func() T) (v T, err error) {
	defer Catch(&err)
	return load(), nil
}

// loadError fills t's name and its assembly's into format.
func (t *Type) loadError(format string) *Error {
	name := t.FullName()
	a := t.Assembly()
	return &Error{Kind: TypeLoad, TypeName: name, Assembly: a.name, Message: fmt.Sprintf(format, name, a)}
}

func (t *Type) refuse(reason string) {
	e := t.loadError("Could not load type '%s' from assembly '%s'")
	e.Message += " because " + reason + "."
	panic(e)
}

func (t *Type) refusef(format string, args ...any) { t.refuse(fmt.Sprintf(format, args...)) }

// MissingType returns the error for a type that a does not have.
func (a *Assembly) MissingType(name string) *Error {
	return &Error{Kind: TypeLoad, TypeName: name, Assembly: a.name,
		Message: fmt.Sprintf("Could not load type '%s' from assembly '%s'.", name, a)}
}

func (a *Assembly) malformed(format string, args ...any) *Error {
	return &Error{Kind: BadImage, Assembly: a.name,
		Message: fmt.Sprintf("Bad IL format in assembly '%s': %s.", a.name.Name, fmt.Sprintf(format, args...))}
}

// NewLoadError returns the error for an assembly that could not be loaded. The detail is a whole sentence.
func NewLoadError(kind ErrorKind, name AssemblyName, detail string, cause error) *Error {
	return &Error{Kind: kind, Assembly: name, FileName: name.String(), Cause: cause,
		Message: fmt.Sprintf("Could not load file or assembly '%s'. %s", name, detail)}
}

// NotFound returns the error for an assembly that is nowhere. The cause may be nil.
func NotFound(name AssemblyName, cause error) *Error {
	return NewLoadError(FileNotFound, name, "The system cannot find the file specified.\n", cause)
}
