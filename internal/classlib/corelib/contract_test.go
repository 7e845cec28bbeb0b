package corelib

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// TestContract holds all that vitro assumes of CoreLib against the installed framework, and names what does not fit.
func TestContract(t *testing.T) {
	u := typestest.New(t).Universe
	t.Run("declarations", func(t *testing.T) { checkDeclarations(t, u) })
	t.Run("families", func(t *testing.T) { checkFamilies(t, u) })
	t.Run("messages", func(t *testing.T) { checkMessages(t, u) })
	t.Run("offsets", func(t *testing.T) { checkOffsets(t, u) })
	t.Run("layouts", func(t *testing.T) { checkLayouts(t, u) })
	t.Run("bound functions", func(t *testing.T) { checkBoundFunctions(t, u) })
}

// resolves reports what a function finds missing, and lets the test go on.
func resolves(t *testing.T, resolve func()) {
	t.Helper()
	var err error
	func() {
		defer contract.Catch(&err)
		resolve()
	}()
	if err != nil {
		t.Error(err)
	}
}

func checkDeclarations(t *testing.T, u *types.Universe) {
	for id := range contract.TypeCount {
		if id.Declaration().Name == "" {
			t.Fatalf("the constant after contract's %v has no row", id-1)
		}
		resolves(t, func() { u.CoreType(id) })
	}
	for id := range contract.MethodCount {
		if id.Declaration().Name == "" {
			t.Fatalf("the constant after contract's %v has no row", id-1)
		}
		resolves(t, func() { u.CoreMethod(id) })
	}
	for id := range contract.FieldCount {
		if id.Declaration().Name == "" {
			t.Fatalf("the constant after contract's %v has no row", id-1)
		}
		resolves(t, func() { u.CoreField(id) })
	}
}

func checkFamilies(t *testing.T, u *types.Universe) {
	// These are made only with a declared constructor that takes arguments.
	needsArguments := []contract.Type{
		contract.ReflectionTypeLoadException, contract.RuntimeWrappedException, contract.TargetInvocationException,
	}
	for id := range contract.TypeCount {
		if strings.HasSuffix(id.String(), "Exception") && !slices.Contains(needsArguments, id) {
			resolves(t, func() { u.CoreType(id).CoreOverload(contract.Constructor) })
		}
		if class := u.CoreLib.FindType(id.String()); class != nil && class.Kind().IsPrimitive() {
			resolves(t, func() { class.CoreOverload(contract.CompareTo, class) })
		}
	}
	for _, m := range u.Core.String.Methods() {
		if m.IsConstructor() {
			resolves(t, func() { calltarget.StringMaker(m) })
		}
	}
	for _, float := range []*types.Type{u.Core.Float32, u.Core.Float64} {
		resolves(t, func() { float.CoreOverload(contract.ConvertToInteger, float) })
	}
	for _, vector := range []contract.Type{contract.Vector, contract.Vector128, contract.Vector256, contract.Vector512} {
		name := strings.TrimSuffix(vector.String(), "`1")
		if class := u.CoreLib.FindType(name); class == nil || class.MethodNamed(string(contract.SetElementUnsafe), 3) == nil {
			t.Errorf("CoreLib has no %s::%s", name, contract.SetElementUnsafe)
		}
	}
	// SZArrayHelper serves the generic interfaces of arrays.
	vector := u.Core.Int32.Vector()
	for _, face := range vector.Interfaces() {
		for _, m := range face.Methods() {
			resolves(t, func() { vector.Dispatch(m) })
		}
	}
}

// checkMessages looks for each key as a .resources file holds it: in UTF-16, after its size in bytes.
func checkMessages(t *testing.T, u *types.Universe) {
	module := u.CoreLib.Module()
	resource, ok := module.FindResource("System.Private.CoreLib.Strings.resources")
	if !ok {
		t.Fatal("CoreLib has no messages")
	}
	data, err := module.ResourceData(resource)
	if err != nil {
		t.Fatal(err)
	}
	for id := range contract.MessageCount {
		stored := binary.AppendUvarint(nil, uint64(2*len(id.Key())))
		for _, char := range utf16.Encode([]rune(id.Key())) {
			stored = binary.LittleEndian.AppendUint16(stored, char)
		}
		if id.Key() == "" || !bytes.Contains(data, stored) {
			t.Errorf("CoreLib has no message %q", id.Key())
		}
	}
}

// offsetOf counts from the address of an object, or from the start of a struct.
func offsetOf(u *types.Universe, id contract.Field) mem.Offset {
	f := u.CoreField(id)
	if f.Owner().IsGeneric() {
		f = f.On(f.Owner().Instantiate(u.Core.Object))
	}
	if f.Owner().IsValueType() {
		return f.Offset()
	}
	return abi.FieldsOffset + f.Offset()
}

func checkOffsets(t *testing.T, u *types.Universe) {
	// Reflection reads the handle of any method's object where the stub has it.
	stubHandle := offsetOf(u, contract.RuntimeMethodInfoStubValue)
	for id, want := range map[contract.Field]mem.Offset{
		contract.DelegateTarget:                                abi.DelegateTarget,
		contract.DelegateMethodBase:                            abi.DelegateMethodBase,
		contract.DelegateMethodPtr:                             abi.DelegateMethodPtr,
		contract.DelegateMethodPtrAux:                          abi.DelegateMethodPtrAux,
		contract.MulticastDelegateInvocationList:               abi.DelegateInvocationList,
		contract.MulticastDelegateInvocationCount:              abi.DelegateInvocationCount,
		contract.StringLength:                                  abi.LengthOffset,
		contract.StringFirstChar:                               abi.StringCharsOffset,
		contract.RawDataData:                                   abi.FieldsOffset,
		contract.RawArrayDataLength:                            abi.LengthOffset,
		contract.RawArrayDataData:                              abi.ArrayDataOffset,
		contract.WeakReferenceTaggedHandle:                     abi.FieldsOffset,
		contract.MethodTableFlags:                              abi.MTFlags,
		contract.MethodTableComponentSize:                      abi.MTFlags,
		contract.MethodTableBaseSize:                           abi.MTBaseSize,
		contract.MethodTableParentMethodTable:                  abi.MTParent,
		contract.MethodTableAuxiliary:                          abi.MTAuxiliary,
		contract.MethodTableElementType:                        abi.MTElementType,
		contract.MethodTablePerInstInfo:                        abi.MTElementType,
		contract.MethodTableNullableValueAddrOffset:            abi.MTNullableOffset,
		contract.MethodTableNullableValueSize:                  abi.MTNullableSize,
		contract.MethodTableAuxiliaryDataFlags:                 abi.AuxFlags,
		contract.MethodTableAuxiliaryDataExposedClassObjectRaw: abi.AuxTypeObject,
		contract.TypeDescTypeAndFlags:                          abi.TypeDescKind,
		contract.TypeDescExposedClassObject:                    abi.TypeDescTypeObject,
		contract.WeakReferenceOfTTaggedHandle:                  abi.FieldsOffset,
		contract.RuntimeMethodInfoHandle:                       stubHandle,
		contract.RuntimeConstructorInfoHandle:                  stubHandle,
	} {
		resolves(t, func() {
			if got := offsetOf(u, id); got != want {
				t.Errorf("%v lies at %d, and vitro expects it at %d", id, got, want)
			}
		})
	}
}

func checkLayouts(t *testing.T, u *types.Universe) {
	for _, want := range contract.Layouts {
		resolves(t, func() {
			class := u.CoreType(want.Type)
			var fields []contract.Offset
			for _, f := range slices.DeleteFunc(class.Fields(), (*types.Field).IsStatic) {
				fields = append(fields, contract.Offset{Field: f.Name(), Bytes: int(f.Offset())})
			}
			if class.Size() != want.Size || !slices.Equal(fields, want.Fields) {
				t.Errorf("%v has %d bytes with %v, and vitro expects %d with %v", want.Type, class.Size(), fields, want.Size, want.Fields)
			}
		})
	}
}

func checkBoundFunctions(t *testing.T, u *types.Universe) {
	library := New(platform.NewProcess(nil, platform.Folder{}, nil))
	isDeclared := map[string]bool{}
	module := u.CoreLib.Module()
	for row := range module.Rows(metadata.TableMethodDef).All() {
		def := module.MethodDef(row)
		if !def.Flags.Has(metadata.MethodPInvoke) && !def.ImplFlags.Has(metadata.ImplInternalCall) {
			continue
		}
		m := u.CoreLib.Method(row, types.Generics{})
		if imported, isImport := m.Import(); !isImport || imported.Library == "QCall" {
			isDeclared[Name(m)] = true
			resolves(t, func() { library.Native(m) })
		}
	}
	isBound := map[string]bool{}
	for _, subject := range library.subjects {
		for name := range subject.Names() {
			if !isDeclared[name] {
				t.Errorf("CoreLib does not call %s", name)
			}
			if isBound[name] {
				t.Errorf("two subjects have a function for %s", name)
			}
			isBound[name] = true
		}
	}
	for _, id := range []contract.Method{
		contract.ReplacedEnsurePreregisteredSources, contract.ReplacedEventListenersLock,
		contract.ReplacedNewEventSource, contract.ReplacedNewNamedEventSource,
	} {
		resolves(t, func() {
			if library.Replacement(u.CoreMethod(id)) == nil {
				t.Errorf("nothing replaces %v", id)
			}
		})
	}
}
