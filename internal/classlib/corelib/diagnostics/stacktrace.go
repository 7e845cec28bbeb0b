package diagnostics

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func traceFunctions() table {
	return table{
		// A stored trace never changes, so it is as good as frozen.
		"ExceptionNative_GetFrozenStackTrace": binding.Proc2(func(c call, exception, result qcall.Slot) {
			result.Set(c.objects, c.objects.Get(exception.Get(c.objects), contract.ExceptionStackTrace))
		}),
		"ExceptionNative_GetMethodFromStackTrace": binding.Proc2(func(c call, trace, result qcall.Slot) {
			if entries := c.shown(c.thread.Exceptions.StoredTrace(trace.Get(c.objects))); len(entries) > 0 {
				result.Set(c.objects, c.objects.MethodObject(c.thread.Types.MethodByID(entries[0].Method).Typical()))
			}
		}),
		"StackTrace_GetStackFramesInternal": binding.Proc3(call.stackFrames),
		"MethodBase_GetCurrentMethod": binding.Func1(func(c call, mark mem.Addr) vm.MethodHandle {
			if m := qcall.Caller(c.thread, mark); m != nil {
				return c.thread.Handles.MethodHandleOf(m.Typical())
			}
			return 0
		}),
	}
}

// shown copies a trace without the methods that reflection has no object for. Their marks pass to the frames before them.
func (c call) shown(trace []vm.TraceEntry) (kept []vm.TraceEntry) {
	for _, entry := range slices.Clone(trace) {
		if m := c.thread.Types.MethodByID(entry.Method); m != nil && !c.methods.IsStub(c.thread, m) {
			kept = append(kept, entry)
		} else if len(kept) > 0 {
			kept[len(kept)-1].Offset |= entry.Offset & vm.EndsForeignTrace
		}
	}
	return kept
}

func (c call) stackFrames(helperSlot qcall.Slot, wantsFiles qcall.Bool, exceptionSlot qcall.Slot) {
	var entries []vm.TraceEntry
	if exception := exceptionSlot.Get(c.objects); exception != 0 {
		entries = c.thread.Exceptions.Trace(exception)
	} else {
		for frame := range c.thread.Frames() {
			entries = append(entries, frame.TraceEntry())
		}
	}
	entries = c.shown(entries)
	columns := c.newColumns(helperSlot.Get(c.objects), len(entries))
	for i, entry := range entries {
		m := c.thread.Types.MethodByID(entry.Method)
		columns.methods[i] = c.thread.Handles.MethodHandleOf(m)
		columns.offsets[i] = int32(entry.Offset &^ vm.EndsForeignTrace)
		columns.nativeOffsets[i] = int32(entry.CodeOffset)
		columns.endsForeignTrace[i] = entry.Offset&vm.EndsForeignTrace != 0
		if wantsFiles != 0 && mayHaveSource(m) {
			c.describeImage(columns, i, m)
		}
	}
}

// frameColumns are the arrays of a StackFrameHelper, which are pinned. Each has an element for each frame.
type frameColumns struct {
	methods                  []vm.MethodHandle
	offsets, nativeOffsets   []int32
	endsForeignTrace, isFile []bool
	tokens                   []metadata.Token
	images, pdbs             []mem.Addr
	imageSizes, pdbSizes     []int32
	assemblies, paths        vm.Object
}

func (c call) newColumns(helper vm.Object, count int) *frameColumns {
	mem.Store(c.objects.Field(helper, contract.FramesCount), int32(count))
	column := func(field contract.Field) vm.Object {
		array := c.objects.NewVector(c.thread.Types.CoreField(field).Type().Elem(), count)
		c.objects.Set(helper, field, array)
		return array
	}
	// The class library fills these three from the PDB.
	column(contract.FramesFilename)
	column(contract.FramesLineNumber)
	column(contract.FramesColumnNumber)
	return &frameColumns{
		methods:          vm.Elements[vm.MethodHandle](column(contract.FramesMethodHandle)),
		offsets:          vm.Elements[int32](column(contract.FramesILOffset)),
		nativeOffsets:    vm.Elements[int32](column(contract.FramesOffset)),
		endsForeignTrace: vm.Elements[bool](column(contract.FramesEndsForeignTrace)),
		isFile:           vm.Elements[bool](column(contract.FramesIsFileLayout)),
		tokens:           vm.Elements[metadata.Token](column(contract.FramesMethodToken)),
		images:           vm.Elements[mem.Addr](column(contract.FramesLoadedPeAddress)),
		imageSizes:       vm.Elements[int32](column(contract.FramesLoadedPeSize)),
		pdbs:             vm.Elements[mem.Addr](column(contract.FramesInMemoryPdbAddress)),
		pdbSizes:         vm.Elements[int32](column(contract.FramesInMemoryPdbSize)),
		assemblies:       column(contract.FramesAssembly),
		paths:            column(contract.FramesAssemblyPath),
	}
}

func mayHaveSource(m *types.Method) bool {
	module := m.Assembly().Module()
	if m.IsDynamic() || module.Image() == nil {
		return false
	}
	return !module.Header().ReadyToRun || !m.Assembly().IsCoreLib()
}

// describeImage gives the class library what it needs to find the source line of a frame.
func (c call) describeImage(columns *frameColumns, i int, m *types.Method) {
	module := m.Assembly().Module()
	symbols := c.loader.Symbols(c.thread, m.Assembly())
	columns.tokens[i] = m.Token()
	columns.isFile[i] = true
	columns.images[i] = mem.AddrOf(module.Image())
	columns.imageSizes[i] = int32(len(module.Image()))
	columns.pdbs[i] = mem.AddrOf(symbols)
	columns.pdbSizes[i] = int32(len(symbols))
	c.objects.StoreElement(columns.assemblies, i, c.loader.AssemblyObject(c.thread, m.Assembly()))
	// With no path, the class library looks for a PDB inside the image.
	if path := m.Assembly().ShownPath(); path != "" {
		c.objects.StoreElement(columns.paths, i, c.objects.NewString(path))
	}
}
