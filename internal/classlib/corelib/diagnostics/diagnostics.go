// Package diagnostics has stack traces, the compiler's figures, and the answers about debuggers and tracing.
package diagnostics

import (
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/dynamic"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	loader  *loader.Loader
	methods *dynamic.Methods
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{traceFunctions, jitInfoFunctions, debuggerFunctions}}

// Functions returns those that CoreLib calls.
func Functions(assemblies *loader.Loader, methods *dynamic.Methods) binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, assemblies, methods} })
}
