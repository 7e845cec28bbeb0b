package corelib

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func traceFunctions() table {
	return table{
		// A stored trace never changes, so it is as good as frozen.
		"ExceptionNative_GetFrozenStackTrace": binding.Proc2(func(c call, exception, result slot) {
			c.set(result, c.Thread.Objects.Get(c.get(exception), contract.ExceptionStackTrace))
		}),
		"ExceptionNative_GetMethodFromStackTrace": binding.Proc2(func(c call, trace, result slot) {
			if entries := c.shown(c.Thread.Exceptions.StoredTrace(c.get(trace))); len(entries) > 0 {
				c.set(result, c.Thread.Objects.MethodObject(c.Thread.Types.MethodByID(entries[0].Method).Typical()))
			}
		}),
		"StackTrace_GetStackFramesInternal": binding.Proc3(call.stackFrames),
		"MethodBase_GetCurrentMethod": binding.Func1(func(c call, mark mem.Addr) vm.MethodHandle {
			if m := c.caller(mark); m != nil {
				return c.Thread.Handles.MethodHandleOf(m.Typical())
			}
			return 0
		}),
	}
}

// shown copies a trace without the methods that reflection has no object for. Their marks pass to the frames before them.
func (c call) shown(trace []vm.TraceEntry) (kept []vm.TraceEntry) {
	for _, entry := range slices.Clone(trace) {
		if m := c.Thread.Types.MethodByID(entry.Method); m != nil && !c.isStub(m) {
			kept = append(kept, entry)
		} else if len(kept) > 0 {
			kept[len(kept)-1].Offset |= entry.Offset & vm.EndsForeignTrace
		}
	}
	return kept
}

// caller returns the method that a StackCrawlMark asks for: the one that holds the mark, its caller, or the next.
func (c call) caller(mark mem.Addr) *types.Method {
	skipped := mem.Load[int32](mark)
	// The holder is never inlined, so it is the last of the methods that share the mark's frame.
	var holder vm.Frame
	for frame := range c.Thread.Frames() {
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
	return strings.HasPrefix(m.Name(), "InvokeStub_") && m.IsDynamic() || owner.Is(contract.RuntimeMethodHandle) ||
		owner.Assembly().IsCoreLib() && owner.Namespace() == "System.Reflection" && strings.Contains(m.Name(), "Invoke")
}

func (c call) stackFrames(helperSlot slot, wantsFiles flag, exception slot) {
	helper := c.get(helperSlot)
	var entries []vm.TraceEntry
	if c.get(exception) != 0 {
		entries = c.Thread.Exceptions.Trace(c.get(exception))
	} else {
		for frame := range c.Thread.Frames() {
			entries = append(entries, frame.TraceEntry())
		}
	}
	entries = c.shown(entries)
	mem.Store(c.Thread.Objects.Field(helper, contract.FramesCount), int32(len(entries)))
	column := func(field contract.Field) vm.Object {
		array := c.Thread.Objects.NewVector(c.Thread.Types.CoreField(field).Type().Elem(), len(entries))
		c.Thread.Objects.Set(helper, field, array)
		return array
	}
	for _, field := range []contract.Field{contract.FramesInMemoryPdbAddress, contract.FramesInMemoryPdbSize, contract.FramesFilename, contract.FramesLineNumber, contract.FramesColumnNumber} {
		column(field)
	}
	methods := column(contract.FramesMethodHandle)
	offsets := column(contract.FramesILOffset)
	nativeOffsets := column(contract.FramesOffset)
	isForeign := column(contract.FramesEndsForeignTrace)
	tokens := column(contract.FramesMethodToken)
	isFile := column(contract.FramesIsFileLayout)
	assemblies := column(contract.FramesAssembly)
	paths := column(contract.FramesAssemblyPath)
	images := column(contract.FramesLoadedPeAddress)
	sizes := column(contract.FramesLoadedPeSize)
	pdbs := c.Thread.Objects.Get(helper, contract.FramesInMemoryPdbAddress)
	pdbSizes := c.Thread.Objects.Get(helper, contract.FramesInMemoryPdbSize)
	for i, entry := range entries {
		m := c.Thread.Types.MethodByID(entry.Method)
		offset := int32(entry.Offset &^ vm.EndsForeignTrace)
		vm.Elements[vm.MethodHandle](methods)[i] = c.Thread.Handles.MethodHandleOf(m)
		vm.Elements[int32](offsets)[i], vm.Elements[int32](nativeOffsets)[i] = offset, int32(entry.CodeOffset)
		vm.Elements[bool](isForeign)[i] = entry.Offset&vm.EndsForeignTrace != 0
		module := m.Assembly().Module()
		if wantsFiles == 0 || m.IsDynamic() || module.Image() == nil || module.Header().ReadyToRun && m.Assembly().IsCoreLib() {
			continue
		}
		vm.Elements[metadata.Token](tokens)[i], vm.Elements[bool](isFile)[i] = m.Token(), true
		vm.Elements[mem.Addr](images)[i], vm.Elements[int32](sizes)[i] = mem.AddrOf(module.Image()), int32(len(module.Image()))
		symbols := c.symbols(m.Assembly())
		vm.Elements[mem.Addr](pdbs)[i], vm.Elements[int32](pdbSizes)[i] = mem.AddrOf(symbols), int32(len(symbols))
		c.Thread.Objects.Store(assemblies.At(abi.ArrayDataOffset+i*mem.WordSize), c.assemblyObject(m.Assembly()))
		// With no path, the class library looks for a PDB inside the image.
		if module.Path() != "" {
			c.Thread.Objects.Store(paths.At(abi.ArrayDataOffset+i*mem.WordSize), c.Thread.Objects.NewString(module.Path()))
		}
	}
}
