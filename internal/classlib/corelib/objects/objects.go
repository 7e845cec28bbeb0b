// Package objects has what CoreLib asks about any object: hash codes, clones, casts, arrays and the equality of structs.
package objects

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

var functions = binding.Lazy[call]{Tables: []func() table{objectFunctions, castFunctions, structFunctions, arrayFunctions}}

// Functions returns those that CoreLib calls.
func Functions() binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Handles, t.Types} })
}

func (c call) typeOf(t qcall.Type) *types.Type { return t.Resolve(c.handles) }
