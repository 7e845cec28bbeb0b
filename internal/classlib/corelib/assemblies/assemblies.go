// Package assemblies is reflection on assemblies, their modules and their resources. Package loader loads them.
package assemblies

import (
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	types   *types.Universe
	loader  *loader.Loader
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{ownerFunctions, assemblyFunctions, moduleFunctions, resourceFunctions}}

// Functions returns those that CoreLib calls.
func Functions(assemblies *loader.Loader) binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Types, assemblies} })
}

func (c call) assemblyOf(a qcall.Assembly) *types.Assembly { return a.Resolve(c.types) }

func (c call) announceLoads() { c.thread.Runtime.Host.AnnounceLoads(c.thread) }

// ofAssembly binds a question about an assembly or its module.
func ofAssembly[R any](answer func(*types.Assembly) R) binding.Function[call] {
	return binding.Func1(func(c call, a qcall.Assembly) R { return answer(c.assemblyOf(a)) })
}

// textOf binds one whose answer is a string.
func textOf(answer func(*types.Assembly) string) binding.Function[call] {
	return objectOf(func(c call, a *types.Assembly) vm.Object { return c.objects.NewString(answer(a)) })
}

// objectOf binds one whose answer is an object.
func objectOf(answer func(call, *types.Assembly) vm.Object) binding.Function[call] {
	return binding.Proc2(func(c call, a qcall.Assembly, result qcall.Slot) { result.Set(c.objects, answer(c, c.assemblyOf(a))) })
}
