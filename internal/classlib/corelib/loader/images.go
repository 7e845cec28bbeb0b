package loader

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/hresult"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// OpenFailure returns the error for an assembly file that could not be opened. The name is its path or its display name.
func OpenFailure(name string, err error) *types.Error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return hresult.LoadFailure(name, hresult.FileNotFound, err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EISDIR):
		return hresult.LoadFailure(name, hresult.AccessDenied, err)
	}
	return hresult.LoadFailure(name, hresult.BadFormat, err)
}

// Unrunnable returns the error for a module that has no code for this processor, or nil.
func Unrunnable(module *metadata.Module, coreLib *types.Assembly) *types.Error {
	name, _ := module.Assembly()
	_, isReference := module.FindAttribute(metadata.AssemblyToken, "System.Runtime.CompilerServices", "ReferenceAssemblyAttribute")
	machine := module.Header().Machine
	switch {
	case isReference:
		return hresult.LoadFailure(name.String(), hresult.ReferenceAssembly, nil)
	case machine != metadata.MachineI386 && machine != metadata.MachineAMD64 && machine != coreLib.Module().Header().Machine:
		return hresult.LoadFailure(name.String(), hresult.BadFormat, nil)
	}
	return nil
}

func (c call) loadFromPath(handle contextHandle, pathText, _ qcall.UTF16, result qcall.Slot) {
	context := c.types.ContextByID(types.ContextID(handle))
	path := pathText.String()
	module, err := c.loader.process.Files.OpenAssembly(path)
	if errors.Is(err, fs.ErrNotExist) {
		// .NET knows the files that it has open by their paths in any case.
		for _, a := range context.Assemblies() {
			if strings.EqualFold(a.ShownPath(), path) {
				result.Set(c.objects, c.loader.AssemblyObject(c.thread, a))
				return
			}
		}
	}
	a := c.loader.Requested(c.thread, func() *types.Assembly {
		a := c.addAssembly(context, path, module, err)
		if a.Module() == module {
			// Each context maps the file anew. Its metadata is the part that is read all over.
			c.thread.Runtime.LoaderHeap.ChargeWith(context, mem.Len(module.RawMetadata()))
		}
		return a
	})
	result.Set(c.objects, c.loader.AssemblyObject(c.thread, a))
}

func (c call) loadFromBytes(
	handle contextHandle, image mem.Ptr[byte], size int32, symbols mem.Ptr[byte], symbolSize int32, result qcall.Slot,
) {
	module, err := metadata.OpenBytes(image.Slice(size))
	a := c.loader.Requested(c.thread, func() *types.Assembly {
		a := c.addAssembly(c.types.ContextByID(types.ContextID(handle)), "", module, err)
		state := c.loader.stateOf(c.thread, a)
		if a.Module() == module {
			c.thread.Runtime.LoaderHeap.ChargeWith(a.Context(), mem.Size(size))
			state.symbolsOnce.Do(func() { state.symbols = keep(c.thread, a, symbols.Slice(symbolSize)) })
			state.areGiven.Store(true)
		}
		return a
	})
	result.Set(c.objects, c.loader.AssemblyObject(c.thread, a))
}

// addAssembly takes over the result of opening a module.
func (c call) addAssembly(context *types.Context, path string, module *metadata.Module, err error) *types.Assembly {
	if err != nil {
		failure := OpenFailure(path, err)
		if failure.Kind == types.BadImage {
			failure.Message = "Bad IL format."
		}
		panic(failure)
	}
	a, err := types.Try(func() *types.Assembly { return c.admit(context, path, module) })
	if a == nil || a.Module() != module {
		_ = module.Close() // Nothing has been written to it.
	}
	if err != nil {
		panic(err)
	}
	return a
}

// admit returns the assembly that a module stands for in a context. The application's own copy comes before any other.
func (c call) admit(context *types.Context, path string, module *metadata.Module) *types.Assembly {
	identity, hasManifest := module.Assembly()
	name := types.NameOf(identity)
	if hasManifest && strings.EqualFold(name.Name, c.types.CoreLib.Name().Name) {
		panic(hresult.LoadFailure(path, hresult.FileNotFound, nil))
	}
	if failure := Unrunnable(module, c.types.CoreLib); failure != nil && hasManifest {
		if failure.Status == hresult.ReferenceAssembly {
			cause := &types.Error{Kind: types.BadImage, Status: failure.Status, Message: hresult.Text(failure.Status)}
			failure.Cause = c.thread.Exceptions.For(cause)
		}
		panic(failure)
	}
	if own, _ := context.Provided(name); own != nil && own.Name().Satisfies(name) {
		return own
	}
	a, err := context.Add(module)
	if err != nil {
		panic(err)
	}
	return a
}

// thrownFailure returns the error for a load that failed because a handler threw. It lets a lack of memory pass as it is.
func (c call) thrownFailure(name types.AssemblyName, thrown *vm.Exception) *types.Error {
	status := mem.Load[types.HResult](c.objects.Field(thrown.Object, contract.ExceptionHResult))
	if status == hresult.OutOfMemory {
		panic(thrown)
	}
	return hresult.LoadFailure(name.String(), status, thrown)
}
