// Package feedback describes what the optimizer learns from a running program, in a form that can outlast the run.
//
// A [Fact] is something that optimized code relies on: it is wrong in a run where that does not hold. A [Profile] is what quick code
// has counted, and a [Prediction] what optimized code took from one: it is only slower in a run that goes another way.
package feedback

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Question is something that the compiler can ask about one run.
type Question uint8

// The questions, each with its subject.
const (
	IsInitialized Question = iota // a type: has its initializer finished?
	StaticBytes                   // a read-only static field of an initialized type: what does it hold?
	StaticClass                   // such a field that holds a reference: what is the object's type?
	IsBound                       // a method: is it a Go function?
	IsLoaded                      // the global type of an assembly: is that loaded? It is, once the type can be named
)

// An Answer has the part that its question asks for.
type Answer struct {
	Is    bool
	Bytes string
	Class *types.Type
}

// A Fact is a question with its answer. Facts are comparable.
type Fact struct {
	Question Question
	Subject  ir.Entity
	Answer   Answer
}

// A Basis is all that some optimized code took from its run.
type Basis struct {
	// Facts are in the order in which they were learned. One can be tested only if those before it hold.
	Facts       []Fact
	Predictions []Prediction
	// Frame describes the frame of quick code that the code takes over, if it is for a loop.
	Frame string
	// WaitsUntilHot says that the code is not to run before its method is hot again.
	WaitsUntilHot bool
}
