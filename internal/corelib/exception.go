package corelib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

func exceptionFunctions() table {
	return table{
		"Exception::GetExceptionCount":               binding.Func0(call.ThrowCount),
		"Exception::IsImmutableAgileException":       binding.Func1(func(call, vm.Object) bool { return false }),
		"Exception::PrepareForForeignExceptionRaise": binding.Proc0(func(c call) { c.IsForeignThrow = true }),
		"ExceptionNative_GetFrozenStackTrace":        binding.Proc2(func(c call, exception, result slot) { c.set(result, c.Get(c.get(exception), "_stackTrace")) }),
		"ExceptionNative_GetMethodFromStackTrace": binding.Proc2(func(c call, trace, result slot) {
			if entries := c.stillLoaded(vm.Elements[vm.TraceEntry](c.get(trace))); len(entries) > 0 {
				c.set(result, c.MethodObject(c.MethodByID(entries[0].Method)))
			}
		}),
		"ExceptionNative_GetMessageFromNativeResources": binding.Proc2(func(c call, kind int32, result slot) {
			c.setText(result, [...]string{1: "Thread was being aborted.", 2: "Thread was interrupted from a waiting state.",
				3: "Insufficient memory to continue the execution of the program."}[kind])
		}),
		"GetTypeLoadExceptionMessage": binding.Proc2(func(c call, _ int32, format slot) {
			c.setText(format, "Could not load type '{0}' from assembly '{1}'.")
		}),
		"GetFileLoadExceptionMessage": binding.Proc2(func(c call, _ int32, format slot) {
			c.setText(format, "Could not load file or assembly '{0}'. {1}")
		}),
		"FileLoadException_GetMessageForHR": binding.Proc2(func(c call, hresult uint32, result slot) {
			const fileNotFound = 0x80070002
			if c.setText(result, fmt.Sprintf("(0x%08X)", hresult)); hresult == fileNotFound {
				c.setText(result, "The system cannot find the file specified.\n")
			}
		}),
		"StackTrace_GetStackFramesInternal": binding.Proc3(call.stackFrames),
		"MethodBase_GetCurrentMethod": binding.Func1(func(c call, mark mem.Addr) vm.MethodHandle {
			if m := c.caller(mark); m != nil {
				return c.MethodHandleOf(m.Typical())
			}
			return 0
		}),
	}
}

// stillLoaded copies a trace without the methods that have been unloaded since.
func (c call) stillLoaded(trace []vm.TraceEntry) []vm.TraceEntry {
	return slices.DeleteFunc(slices.Clone(trace), func(e vm.TraceEntry) bool { return c.MethodByID(e.Method) == nil })
}

// caller returns the method that a StackCrawlMark asks for: the one that holds the mark, its caller, or the next.
func (c call) caller(mark mem.Addr) *types.Method {
	skipped := mem.Load[int32](mark)
	// The holder is never inlined, so it is the last of the methods that share the mark's frame.
	var holder vm.Frame
	for frame := range c.Engine.Frames(c.Thread) {
		switch {
		case holder.Top < mark || frame.Top == holder.Top:
			holder = frame
		case skipped == 0:
			return holder.Method
		case isReflectionPlumbing(frame.Method):
		case skipped == 1:
			return frame.Method
		default:
			skipped--
		}
	}
	return nil
}

func isReflectionPlumbing(m *types.Method) bool {
	owner := m.Owner()
	return strings.HasPrefix(m.Name(), "InvokeStub_") && m.IsDynamic() || owner.Is("System", "RuntimeMethodHandle") ||
		owner.Assembly().IsCoreLib() && owner.Namespace() == "System.Reflection" && strings.Contains(m.Name(), "Invoke")
}

func (c call) stackFrames(helperSlot slot, wantsFiles flag, exception slot) {
	helper := c.get(helperSlot)
	var entries []vm.TraceEntry
	if c.get(exception) != 0 {
		entries = c.stillLoaded(c.Trace(c.get(exception)))
	} else {
		for frame := range c.Engine.Frames(c.Thread) {
			entries = append(entries, vm.TraceEntry{Method: frame.Method.ID(), Offset: uint32(frame.Offset)})
		}
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e vm.TraceEntry) bool { return c.isStub(c.MethodByID(e.Method)) })
	mem.Store(c.Field(helper, "iFrameCount"), int32(len(entries)))
	column := func(name string) vm.Object {
		array := c.NewVector(c.TypeOf(helper).FieldNamed(name).Type().Elem(), len(entries))
		c.Set(helper, name, array)
		return array
	}
	for _, name := range []string{"rgInMemoryPdbAddress", "rgiInMemoryPdbSize", "rgFilename", "rgiLineNumber", "rgiColumnNumber"} {
		column(name)
	}
	methods, offsets, nativeOffsets := column("rgMethodHandle"), column("rgiILOffset"), column("rgiOffset")
	isForeign, tokens, isFile := column("rgiLastFrameFromForeignExceptionStackTrace"), column("rgiMethodToken"), column("rgiIsFileLayout")
	assemblies, paths, images, sizes := column("rgAssembly"), column("rgAssemblyPath"), column("rgLoadedPeAddress"), column("rgiLoadedPeSize")
	pdbs, pdbSizes := c.Get(helper, "rgInMemoryPdbAddress"), c.Get(helper, "rgiInMemoryPdbSize")
	for i, entry := range entries {
		m, offset := c.MethodByID(entry.Method), int32(entry.Offset&^vm.EndsForeignTrace)
		vm.Elements[vm.MethodHandle](methods)[i] = c.MethodHandleOf(m)
		vm.Elements[int32](offsets)[i], vm.Elements[int32](nativeOffsets)[i] = offset, offset
		vm.Elements[bool](isForeign)[i] = entry.Offset&vm.EndsForeignTrace != 0
		module := m.Assembly().Module()
		if wantsFiles == 0 || m.IsDynamic() || module.Image() == nil || module.Header().ReadyToRun && m.Assembly().IsCoreLib() {
			continue
		}
		vm.Elements[metadata.Token](tokens)[i], vm.Elements[bool](isFile)[i] = m.Token(), true
		vm.Elements[mem.Addr](images)[i], vm.Elements[int32](sizes)[i] = mem.AddrOf(module.Image()), int32(len(module.Image()))
		symbols := c.symbols(m.Assembly())
		vm.Elements[mem.Addr](pdbs)[i], vm.Elements[int32](pdbSizes)[i] = mem.AddrOf(symbols), int32(len(symbols))
		c.Store(assemblies.At(abi.ArrayDataOffset+i*mem.WordSize), c.assemblyObject(m.Assembly()))
		// With no path, the class library looks for a PDB inside the image.
		if module.Path() != "" {
			c.Store(paths.At(abi.ArrayDataOffset+i*mem.WordSize), c.NewString(module.Path()))
		}
	}
}
