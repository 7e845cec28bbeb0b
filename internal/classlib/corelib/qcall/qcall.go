// Package qcall has the types in which CoreLib passes arguments to the runtime, and the little else that most subjects need.
//
// qcall.go has references, types and assemblies; text.go strings; messages.go exceptions with CoreLib's own texts; and
// caller.go the search for the method that asked.
package qcall

import (
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Slot is a managed variable that holds a reference: an ObjectHandleOnStack, a StringHandleOnStack or a byref.
type Slot mem.Addr

// Get returns the object in the slot, pinned.
func (s Slot) Get(objects *vm.Objects) vm.Object { return objects.Load(mem.Addr(s)) }

// Set stores an object.
func (s Slot) Set(objects *vm.Objects, o vm.Object) { objects.Store(mem.Addr(s), o) }

// SetText stores a new string.
func (s Slot) SetText(objects *vm.Objects, text string) { s.Set(objects, objects.NewString(text)) }

// SetType stores a RuntimeType.
func (s Slot) SetType(t *vm.Thread, class *types.Type) {
	s.Set(&t.Objects, t.Handles.TypeObject(class))
}

// A Bool is a Win32 BOOL.
type Bool int32

// BoolOf returns 1 for true.
func BoolOf(value bool) Bool {
	if value {
		return 1
	}
	return 0
}

// Tick is the unit of a TimeSpan.
const Tick = 100 * time.Nanosecond

// A Type is a QCallTypeHandle.
type Type struct {
	_      mem.Addr
	handle vm.TypeHandle
}

// Resolve returns the type, or nil.
func (t Type) Resolve(handles *vm.Handles) *types.Type { return handles.TypeFor(t.handle) }

// Types returns the types of a C array of handles.
func Types(handles *vm.Handles, array mem.Ptr[vm.TypeHandle], count int32) (all []*types.Type) {
	for _, handle := range array.Slice(count) {
		all = append(all, handles.TypeFor(handle))
	}
	return all
}

// HandleOrZero returns a type's handle, or zero for nil.
func HandleOrZero(handles *vm.Handles, t *types.Type) vm.TypeHandle {
	if t == nil {
		return 0
	}
	return handles.HandleOf(t)
}

// TypeArray returns a RuntimeType[], or a Type[].
func TypeArray(t *vm.Thread, all []*types.Type, isRuntimeType bool) vm.Object {
	element := t.Types.Core.Type
	if isRuntimeType {
		element = t.Types.Core.RuntimeType
	}
	return vm.MapToVector(t, element, all, t.Handles.TypeObject)
}

// An AssemblyHandle is an assembly's ID. Its one module has the same.
type AssemblyHandle int64

// Resolve returns the assembly.
func (h AssemblyHandle) Resolve(u *types.Universe) *types.Assembly {
	return u.AssemblyByID(types.AssemblyID(h))
}

// An Assembly is a QCallAssembly or a QCallModule.
type Assembly struct {
	_      mem.Addr
	handle AssemblyHandle
}

// Resolve returns the assembly.
func (a Assembly) Resolve(u *types.Universe) *types.Assembly { return a.handle.Resolve(u) }
