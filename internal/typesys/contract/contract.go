// Package contract declares all that vitro names in System.Private.CoreLib: types, methods, fields, the keys of messages, and
// the layouts of structs. Most of them are private, so a servicing release of .NET may change them.
//
// A declaration is a constant, and a row in the table of the same file. Package types resolves one when it is first used
// (Universe.CoreType, CoreMethod and CoreField). If CoreLib lacks it, or has it with another signature, the runtime ends with an
// [*Error]. No managed code can catch that.
//
// Methods whose names begin with Replaced have a Go function in place of their IL. Some fields are declared only because package
// abi has their offsets as constants.
//
// TestContract, in classlib/corelib, resolves all of this against the installed framework, and fails by name. The test in this
// package fails if other code looks a member up by a string.
//
// Three kinds of name stand beside their Go code instead:
//   - the functions that CoreLib calls, in the tables under classlib/corelib, which TestContract checks too;
//   - the methods that the compiler expands, in the table of package intrinsic, which has its own test;
//   - the methods that the checker exempts, in package check, which has one too.
//
// # Adding a member
//
// Add its constant and its row, and those of its type if that is new. Then run
//
//	go test ./internal/classlib/corelib -run TestContract
package contract

// Each kind of declaration is numbered from zero, so that a universe can keep what it has resolved in arrays.
type (
	// A Type is one of CoreLib's. A generic one stands for its definition.
	Type uint16
	// A Method is one overload of a method.
	Method uint16
	// A Field is a static or instance field.
	Field uint16
	// A Message is one of the texts in CoreLib's resources.
	Message uint16
)

// A Family is the name of methods that several types declare, or one type with parameters that only the caller knows.
type Family string

// The families.
const (
	// Constructor is used without parameters, on the types of exceptions.
	Constructor Family = ".ctor"
	// StringCtor does the work of the constructor of String that has the same parameters.
	StringCtor Family = "Ctor"
	// CompareTo compares two values of a primitive type.
	CompareTo Family = "CompareTo"
	// ConvertToInteger is the saturating conversion of Single and Double.
	ConvertToInteger Family = "ConvertToInteger"
	// SetElementUnsafe is how the software form of each class of vectors writes a lane.
	SetElementUnsafe Family = "SetElementUnsafe"
)

// A TypeDeclaration names a type. The name of a nested one is "Outer+Inner".
type TypeDeclaration struct{ Namespace, Name string }

// A MemberDeclaration describes a method or a field.
type MemberDeclaration struct {
	// Owner is the type that declares it, not one that inherits it.
	Owner Type
	Name  string
	// Signature is the type of a field, or the result and parameters of a method, without namespaces: "static List<T>",
	// "Void(Char*, Int32&, String[])".
	Signature string
}

func (d *MemberDeclaration) String() string {
	return d.Owner.String() + "::" + d.Name + " [" + d.Signature + "]"
}

// Declaration returns the type's row.
func (t Type) Declaration() *TypeDeclaration { return &types[t] }

// String returns the type's full name.
func (t Type) String() string { return types[t].Namespace + "." + types[t].Name }

// Declaration returns the method's row.
func (m Method) Declaration() *MemberDeclaration { return &methods[m] }

func (m Method) String() string { return methods[m].String() }

// Declaration returns the field's row.
func (f Field) Declaration() *MemberDeclaration { return &fields[f] }

func (f Field) String() string { return fields[f].String() }

// Key returns the name under which CoreLib keeps the message.
func (m Message) Key() string { return messages[m] }
