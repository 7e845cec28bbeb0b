// Package reflection describes types, methods, fields, signatures and method bodies to System.Reflection, a file for each.
// It runs nothing that it describes: package invocation does.
package reflection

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
	names   *qcall.Names
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{typeFunctions, methodFunctions, fieldFunctions, signatureFunctions}}

// Functions returns those that CoreLib calls.
func Functions() binding.Set {
	names := new(qcall.Names)
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Handles, names} })
}

func (c call) typeOf(t qcall.Type) *types.Type { return t.Resolve(c.handles) }

func (c call) announceLoads() { c.thread.Runtime.Host.AnnounceLoads(c.thread) }
