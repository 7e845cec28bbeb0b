package interop

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/sysv"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A declaration is what a program says of a native function.
type declaration struct {
	*types.Signature
	home *types.Assembly
	// method has the attributes of the parameters. It is nil for the signature of a function pointer.
	method                *types.Method
	isWide, setsLastError bool
	// returnsStatus says that the function returns an HRESULT, and its result through one more parameter.
	returnsStatus bool
}

func importDeclaration(m *types.Method) declaration {
	imported, _ := m.Import()
	if imported.Flags&metadata.PInvokeCallConvMask == metadata.PInvokeCallConvFastcall {
		panic(vm.Failf(contract.TypeLoadException, "The calling convention FastCall of '%s' is not supported.", m.Name()))
	}
	if m.HasAttribute(interopServices, "LCIDConversionAttribute") {
		panic(vm.Unsupported("LCIDConversionAttribute"))
	}
	return declaration{m.Signature(), m.Assembly(), m, imported.Flags&metadata.PInvokeCharSetMask == metadata.PInvokeCharSetUnicode,
		imported.Flags.Has(metadata.PInvokeSetLastError), !m.ImplFlags().Has(metadata.ImplPreserveSig)}
}

func delegateDeclaration(class *types.Type) declaration {
	attribute, ok := class.Assembly().Module().FindAttribute(class.Token(), interopServices, "UnmanagedFunctionPointerAttribute")
	var options map[string]metadata.Argument
	if ok {
		options = metadata.ParseArguments(attribute.Value, metadata.ElementEnum).Named
	}
	const unicode = 3 // CharSet.Unicode
	invoke := calltarget.InvokeMethod(class)
	return declaration{Signature: invoke.Signature(), home: class.Assembly(), method: invoke,
		isWide: options["CharSet"].Number == unicode, setsLastError: options["SetLastError"].Number != 0}
}

// A plan says how each parameter of a declaration is passed. Both its frames are laid out as package binding has them.
type plan struct {
	declaration
	params []parameter
	// result has no form if there is none.
	result     parameter
	nativeSize mem.Size
}

type parameter struct {
	managed *types.Type
	// form is that of the value, or of the variable that a byref leads to.
	form *Form
	// isIn and isOut say which way the content of such a variable, or of an object, is copied.
	isIn, isOut bool
	// isPinned says that native code gets the address of the managed data itself.
	isPinned                    bool
	managedOffset, nativeOffset mem.Offset
}

func (p *parameter) isByRef() bool { return p.managed.Kind() == types.ByRef }

// passed returns the form of what is in the native frame.
func (p *parameter) passed() *Form {
	if p.isByRef() {
		return &Form{Size: mem.WordSize}
	}
	return p.form
}

func (p *parameter) isPlain() bool { return p.form == nil || p.form.IsBlittable && !p.isByRef() }

// isPlain reports whether a call needs nothing but its arguments as they are.
func (p *plan) isPlain() bool {
	isConverted := func(each parameter) bool { return !each.isPlain() }
	return p.result.isPlain() && !p.setsLastError && !p.returnsStatus && !slices.ContainsFunc(p.params, isConverted)
}

// plan throws for what cannot be marshalled.
func (d declaration) plan() *plan {
	module := d.home.Module()
	isRaw := sysv.DisablesMarshalling(d.home)
	switch {
	case d.Convention.Kind() == metadata.ConventionVarArg:
		panic(vm.Failf(contract.InvalidProgramException, "Vararg calling convention not supported."))
	case isRaw && (d.setsLastError || d.returnsStatus):
		const message = "SetLastError and PreserveSig cannot be changed when runtime marshalling is disabled."
		panic(vm.Failf(contract.MarshalDirectiveException, message))
	}
	// The result has the sequence number 0.
	flags := make([]metadata.ParamFlags, len(d.Params)+1)
	specs := make([]metadata.MarshalSpec, len(d.Params)+1)
	if d.method != nil && !isRaw {
		for row := range module.Params(d.method.Token()).All() {
			if described := module.Param(row); described.Sequence < len(specs) {
				flags[described.Sequence] = described.Flags
				specs[described.Sequence] = metadata.ParseMarshalSpec(module.MarshalOf(row))
			}
		}
	}
	p := &plan{declaration: d, result: parameter{managed: d.Return}}
	r := rules{isWide: d.isWide, isRaw: isRaw}
	managedSize := mem.Size(0)
	for i, managed := range d.Params {
		next := r.parameter(managed, flags[i+1], specs[i+1], d.home)
		if size := specs[i+1].SizeParam; next.form == nil || specs[i+1].Native == metadata.NativeArray && size >= len(d.Params) {
			panic(r.refusal(fmt.Sprint("parameter #", i+1), managed))
		}
		next.managedOffset, next.nativeOffset = mem.Offset(managedSize), mem.Offset(p.nativeSize)
		managedSize += calltarget.FrameSlot(managed)
		p.nativeSize += mem.AlignUp(next.passed().Size, mem.WordSize)
		p.params = append(p.params, next)
	}
	if d.Return.Kind() != types.Void {
		p.result = r.parameter(d.Return, metadata.ParamOut|metadata.ParamResult, specs[0], d.home)
		as := specs[0].Native
		isOnlyForParameters := p.result.isByRef() || d.Return.IsArray() && as != metadata.NativeCustom || as == metadata.NativeCurrency
		if p.result.form == nil || isOnlyForParameters {
			panic(r.refusal("return value", d.Return))
		}
	}
	return p
}

func (r rules) refusal(where string, t *types.Type) *vm.Failure {
	value := t
	if t.Kind() == types.ByRef || t.IsArray() && t.Elem().IsValueType() {
		value = t.Elem()
	}
	// A field's fault has an exception of its own. The class library's structures are refused as a whole.
	if !r.isRaw && !value.IsGeneric() && !value.Assembly().IsFramework() {
		CheckFields(value)
	}
	if r.isRaw {
		const message = "Cannot marshal '%s': with runtime marshalling disabled, %s cannot be passed."
		return vm.Failf(contract.MarshalDirectiveException, message, where, lookup.Spell(t))
	}
	return vm.Failf(contract.MarshalDirectiveException, "Cannot marshal '%s': %s has no native form in that place.", where, lookup.Spell(t))
}

// parameter leaves the form nil if there is none.
func (r rules) parameter(managed *types.Type, flags metadata.ParamFlags, spec metadata.MarshalSpec, home *types.Assembly) parameter {
	p := parameter{managed: managed, isIn: flags.Has(metadata.ParamIn), isOut: flags.Has(metadata.ParamOut)}
	value := managed
	if p.isByRef() {
		value = managed.Elem()
	}
	if !p.isIn && !p.isOut {
		p.isOut = p.isByRef() || isBuilder(value)
		p.isIn = true
	}
	switch {
	case r.isRaw && (p.isByRef() || value.IsReference()),
		isOffsetArray(value) && (p.isByRef() || !p.isIn || !p.isOut),
		spec.Native == metadata.NativeAsAny && p.isByRef(),
		!p.isByRef() && holdsInt128(value),
		// Native code would write into the string itself.
		p.isOut && managed == managed.Universe().Core.String && r.encodingOf(spec.Native) == wide && !flags.Has(metadata.ParamResult):
		return p
	}
	p.form, p.isPinned = r.argumentForm(value, spec, home)
	if p.form != nil && p.isByRef() {
		p.isPinned = p.form.IsBlittable
	}
	// A handle that cannot be made must fail the call before it gives one.
	if p.isOut && isAnyHandle(value) && spec.Native != metadata.NativeCustom {
		constructorOf(value)
	}
	return p
}

// argumentForm differs from valueForm in that objects are passed by pointers. It also says whether one can be passed in place.
func (r rules) argumentForm(t *types.Type, spec metadata.MarshalSpec, home *types.Assembly) (form *Form, isInPlace bool) {
	switch {
	case spec.Native == metadata.NativeAsAny && t == t.Universe().Core.Object:
		return r.anyForm(), false
	case spec.Native == metadata.NativeInlineText, spec.Native == metadata.NativeInlineArray:
		return nil, false
	case spec.Native == metadata.NativeCustom && t.IsReference():
		return customForm(home, spec), false
	case t == t.Universe().Core.String:
		return r.valueForm(t, spec), r.encodingOf(spec.Native) == wide
	case isBuilder(t) && !slices.Contains(builderTypes, spec.Native):
		return nil, false
	case isBuilder(t):
		return builderForm(t, r.encodingOf(spec.Native)), false
	case t.Is(contract.HandleRef) && !r.isRaw:
		return handleRefForm(t), false
	case isOffsetArray(t) && !r.isRaw:
		return offsetArrayForm(t), false
	case t.IsArray():
		element := r.elementForm(t, spec)
		if element == nil || spec.Native != 0 && spec.Native != metadata.NativeArray {
			return nil, false
		}
		// .NET copies an array of structures, even of blittable ones.
		isStructure := t.Elem().Underlying().Kind() == types.ValueType && !t.Elem().Is(contract.Decimal)
		return arrayForm(t, element, spec), element.IsBlittable && !isStructure
	}
	isPointedTo := spec.Native == metadata.NativeStructPointer
	if isPointedTo && (t.IsReference() || t.Is(contract.Guid) || t.Is(contract.Decimal)) {
		spec.Native = 0
	}
	form = r.valueForm(t, spec)
	switch {
	case form == nil, t.IsGeneric() && (!form.IsBlittable || isSpecialGeneric(t)):
		return nil, false
	case t.IsReference() && form.fields != nil:
		content := r.structForm(t)
		return r.layoutClassForm(t, content), content.IsBlittable
	case isPointedTo && form.IsBlittable:
		return boxedForm(form), false
	}
	return form, false
}

// builderTypes are what a MarshalAs may ask for a StringBuilder.
var builderTypes = nativeTypes{0, metadata.NativeString, metadata.NativeWideString, metadata.NativeTString, metadata.NativeUTF8String}

func isOffsetArray(t *types.Type) bool { return t.Is(contract.ArrayWithOffset) }

// isSpecialGeneric reports whether a struct is one that C would pass in another way than its fields.
func isSpecialGeneric(t *types.Type) bool {
	isVector := t.Namespace() == "System.Runtime.Intrinsics" || t.Is(contract.Vector)
	return t.Assembly().IsCoreLib() && (isVector || t.IsNullable())
}

func holdsInt128(t *types.Type) bool {
	if t.Is(contract.Int128) || t.Is(contract.UInt128) {
		return true
	}
	return t.Kind() == types.ValueType && slices.ContainsFunc(t.Fields(), func(f *types.Field) bool {
		_, isScalar := f.ScalarKind()
		return !f.IsStatic() && !isScalar && holdsInt128(f.Type())
	})
}

// integerAt reads an integer, or the one that a byref leads to.
func integerAt(at mem.Addr, t *types.Type) int {
	if t.Kind() == types.ByRef {
		at = at.LoadAddr()
		t = t.Elem()
	}
	switch t.Underlying().Kind() {
	case types.Int8:
		return int(mem.Load[int8](at))
	case types.UInt8, types.Boolean:
		return int(mem.Load[uint8](at))
	case types.Int16:
		return int(mem.Load[int16](at))
	case types.UInt16, types.Char:
		return int(mem.Load[uint16](at))
	case types.Int32:
		return int(mem.Load[int32](at))
	case types.UInt32:
		return int(mem.Load[uint32](at))
	}
	return mem.Load[int](at)
}
