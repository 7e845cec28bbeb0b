// Package invocation does what reflection asks: it makes objects (activation.go), calls methods, and reads and writes fields.
package invocation

import (
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	handles *vm.Handles
	types   *types.Universe
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{activationFunctions, methodFunctions, fieldFunctions}}

// Functions returns those that CoreLib calls.
func Functions() binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Handles, t.Types} })
}

func (c call) typeOf(t qcall.Type) *types.Type { return t.Resolve(c.handles) }
