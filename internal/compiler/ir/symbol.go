package ir

import "fmt"

// Entity is a type, method, field or literal, as the layers above know it. Entities are comparable, and equal when
// they are the same thing.
type Entity = fmt.Stringer

// Symbol names an address that is known only once code is linked into a runtime. All of them lie near the code.
type Symbol struct {
	Kind   SymbolKind
	Entity Entity
}

// SymbolKind says which of an entity's addresses a symbol names.
type SymbolKind uint8

// The kinds of symbols, each with its entity.
const (
	SymNone            SymbolKind = iota
	SymType                       // a type: its handle, which for an object's type is its MethodTable
	SymTypeObject                 // a type: its RuntimeType
	SymTypeInit                   // a type: a byte that is zero until its initializer has run
	SymEntry                      // a call target: the cell that holds its current code
	SymFunction                   // a call target: its function pointer, which never changes
	SymGate                       // a method: a cell that holds the function pointer by which C calls it
	SymCounter                    // a call target: 32 bits that count its calls down; 4 bytes on, its loops
	SymProfile                    // a method: the memory that holds this code's probes
	SymMethodHandle               // a method
	SymDispatch                   // a virtual or interface method: a type cache that gives the code to call
	SymVirtualFunction            // a virtual or interface method: a type cache that gives the function pointer
	SymAnswers                    // a method that Go serves: a type cache that gives its result for its one argument
	SymFieldHandle                // a field
	SymStatic                     // a static field: its storage
	SymImageData                  // a field with data in an image: a cell that holds the data's address
	SymThreadStatic               // a thread-static field: a cell that holds its distance from OpContext
	SymString                     // a literal: its string, which the linker gives through a cell
	SymTable                      // a Table: its bytes
	SymInstruction                // a Name: no address, but the mnemonic of an instruction

	SymbolKindCount
)

var symbolKindNames = [SymbolKindCount]string{
	"none", "type", "typeobject", "typeinit", "entry", "function", "gate", "counter", "profile", "methodhandle", "dispatch",
	"virtualfunction", "answers", "fieldhandle", "static", "imagedata", "threadstatic", "string", "table", "instruction",
}

func (k SymbolKind) String() string { return symbolKindNames[k] }

func (s Symbol) String() string {
	if s.Entity == nil {
		return s.Kind.String()
	}
	return s.Kind.String() + " " + s.Entity.String()
}

// A Table is constant data.
type Table string

func (t Table) String() string { return fmt.Sprintf("of %d bytes", len(t)) }

// LoopCounterOffset is the distance from a SymCounter to the counter that OpCountLoop uses.
const LoopCounterOffset = 4

// Pos is a place in IL.
type Pos struct {
	Origin *Origin
	Offset int32
}

// Origin is a method whose IL a function holds.
type Origin struct {
	Method Entity
	// Caller is the call that the method was inlined at. Its Origin is nil for the function's own method.
	Caller Pos
}
