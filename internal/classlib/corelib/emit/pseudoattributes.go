package emit

import (
	"cmp"
	"regexp"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A pseudoAttribute is set like a custom attribute, but stands for flags and rows of the metadata (II.21.2.1).
type pseudoAttribute struct {
	module *metadata.Builder
	parent token
	args   metadata.Arguments
}

const (
	interopServices  = "System.Runtime.InteropServices"
	compilerServices = "System.Runtime.CompilerServices"
)

// pseudoAttributes gives what each does to the kinds of row that it may be set on.
func pseudoAttributes(namespace, name string) map[metadata.Table]func(pseudoAttribute) {
	type effects = map[metadata.Table]func(pseudoAttribute)
	switch namespace + "." + name {
	case "System.SerializableAttribute":
		return effects{metadata.TableTypeDef: setsFlags(metadata.TypeSerializable)}
	case "System.NonSerializedAttribute":
		return effects{metadata.TableField: setsFlags(metadata.FieldNotSerialized)}
	case interopServices + ".ComImportAttribute":
		return effects{metadata.TableTypeDef: setsFlags(metadata.TypeImport)}
	case interopServices + ".InAttribute":
		return effects{metadata.TableParam: setsFlags(metadata.ParamIn)}
	case interopServices + ".OutAttribute":
		return effects{metadata.TableParam: setsFlags(metadata.ParamOut)}
	case interopServices + ".OptionalAttribute":
		return effects{metadata.TableParam: setsFlags(metadata.ParamOptional)}
	case interopServices + ".PreserveSigAttribute":
		return effects{metadata.TableMethodDef: func(p pseudoAttribute) { p.changeImplFlags(0, metadata.ImplPreserveSig) }}
	case interopServices + ".DllImportAttribute":
		return effects{metadata.TableMethodDef: pseudoAttribute.setImport}
	case interopServices + ".StructLayoutAttribute":
		return effects{metadata.TableTypeDef: pseudoAttribute.setLayout}
	case interopServices + ".FieldOffsetAttribute":
		return effects{metadata.TableField: pseudoAttribute.setOffset}
	case interopServices + ".MarshalAsAttribute":
		return effects{metadata.TableField: pseudoAttribute.setMarshalling, metadata.TableParam: pseudoAttribute.setMarshalling,
			metadata.TableProperty: pseudoAttribute.setAccessorMarshalling}
	case compilerServices + ".MethodImplAttribute":
		return effects{metadata.TableMethodDef: pseudoAttribute.setImplementation}
	case compilerServices + ".SpecialNameAttribute":
		return effects{
			metadata.TableTypeDef:   setsFlags(metadata.TypeSpecialName),
			metadata.TableField:     setsFlags(metadata.FieldSpecialName),
			metadata.TableMethodDef: setsFlags(metadata.MethodSpecialName),
			metadata.TableEvent:     setsFlags(metadata.PropertySpecialName),
			metadata.TableProperty:  setsFlags(metadata.PropertySpecialName),
		}
	}
	return nil
}

func invalidAttribute() *vm.Failure {
	return vm.Failf(contract.ArgumentException, "Invalid custom attribute provided.")
}

// applyPseudoAttribute reports whether an attribute is one, and so needs no row of its own.
func applyPseudoAttribute(b *metadata.Builder, parent, constructor token, value []byte) bool {
	if constructor.Table() != metadata.TableMemberRef {
		return false
	}
	row := b.MemberRef(constructor)
	namespace, name := b.TypeName(row.Parent)
	effects := pseudoAttributes(namespace, name)
	if effects == nil {
		noteAttribute(pseudoAttribute{module: b, parent: parent}, namespace+"."+name, value)
		return false
	}
	apply := effects[parent.Table()]
	arguments, err := parseArguments(row.Signature, value)
	if apply == nil || err != nil {
		panic(invalidAttribute())
	}
	apply(pseudoAttribute{b, parent, arguments})
	return true
}

// noteAttribute does what the few ordinary attributes do that are checked, or also set a flag.
func noteAttribute(p pseudoAttribute, class string, value []byte) {
	const suppressesSecurity = "System.Security.SuppressUnmanagedCodeSecurityAttribute"
	switch {
	case class == interopServices+".GuidAttribute" && !isGUID(metadata.CustomAttribute{Value: value}.TextArgument()):
		panic(invalidAttribute())
	case class == suppressesSecurity && p.parent.Table() == metadata.TableTypeDef:
		p.changeFlags(0, cell(metadata.TypeHasSecurity))
	case class == suppressesSecurity && p.parent.Table() == metadata.TableMethodDef:
		p.changeFlags(0, cell(metadata.MethodHasSecurity))
	}
}

func parseArguments(signature, value []byte) (_ metadata.Arguments, err error) {
	defer metadata.Recover(&err)
	sig, err := metadata.ParseMethodSig(signature)
	var fixed []metadata.ElementType
	for _, param := range sig.Params {
		if param.Element == metadata.ElementValueType {
			param.Element = metadata.ElementEnum
		}
		fixed = append(fixed, param.Element)
	}
	return metadata.ParseArguments(value, fixed...), err
}

func isGUID(text string) bool {
	return regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`).MatchString(text)
}

func setsFlags[F ~uint16 | ~uint32](flags F) func(pseudoAttribute) {
	return func(p pseudoAttribute) { p.changeFlags(0, cell(flags)) }
}

func (p pseudoAttribute) changeFlags(cleared, set cell) {
	column := memberFlags
	if p.parent.Table() == metadata.TableMethodDef {
		column = methodFlags
	}
	p.module.Set(p.parent, column, p.module.Get(p.parent, column)&^cleared|set)
}

func (p pseudoAttribute) changeImplFlags(cleared, set metadata.ImplFlags) {
	p.module.Set(p.parent, methodImplFlags, cell(p.module.MethodDef(p.parent).ImplFlags&^cleared|set))
}

// size returns a named argument that cannot be negative.
func (p pseudoAttribute) size(name string) int {
	if p.args.Named[name].Number < 0 {
		panic(invalidAttribute())
	}
	return p.args.Named[name].Number
}

func (p pseudoAttribute) has(name string) bool {
	_, ok := p.args.Named[name]
	return ok
}

func (p pseudoAttribute) setImplementation() {
	if len(p.args.Fixed) > 0 {
		p.changeImplFlags(0, metadata.ImplFlags(p.args.Fixed[0].Number)&^metadata.ImplCodeTypeMask)
	}
	p.changeImplFlags(metadata.ImplCodeTypeMask, metadata.ImplFlags(p.args.Named["MethodCodeType"].Number).CodeType())
}

func (p pseudoAttribute) setOffset() {
	if p.args.Fixed[0].Number < 0 {
		panic(invalidAttribute())
	}
	p.module.Put(metadata.TableFieldLayout, cell(p.args.Fixed[0].Number), cell(p.parent))
}

// The values of LayoutKind and of CharSet.
const (
	layoutSequential, layoutExplicit, layoutAuto = 0, 2, 3
	charSetAnsi, charSetUnicode, charSetAuto     = 2, 3, 4
)

func (p pseudoAttribute) setLayout() {
	layouts := map[int]metadata.TypeFlags{
		layoutSequential: metadata.TypeSequentialLayout, layoutExplicit: metadata.TypeExplicitLayout, layoutAuto: metadata.TypeAutoLayout}
	formats := map[int]metadata.TypeFlags{
		charSetAnsi: metadata.TypeAnsiClass, charSetUnicode: metadata.TypeUnicodeClass, charSetAuto: metadata.TypeAutoClass}
	layout, isLayout := layouts[p.args.Fixed[0].Number]
	format, isFormat := formats[p.args.Named["CharSet"].Number]
	const widestPacking = 128
	pack := p.size("Pack")
	if !isLayout || p.has("CharSet") && !isFormat || pack > widestPacking || pack&(pack-1) != 0 {
		panic(invalidAttribute())
	}
	p.changeFlags(cell(metadata.TypeLayoutMask), cell(layout))
	if isFormat {
		p.changeFlags(cell(metadata.TypeStringFormatMask), cell(format))
	}
	if p.has("Pack") || p.has("Size") {
		p.module.Put(metadata.TableClassLayout, cell(pack), cell(p.size("Size")), cell(p.parent))
	}
}

func (p pseudoAttribute) setImport() {
	library := p.args.Fixed[0].Text
	if library == "" {
		panic(invalidAttribute())
	}
	// An option that is not given leaves both of its flags clear.
	choice := func(name string, on, off metadata.PInvokeFlags) metadata.PInvokeFlags {
		switch {
		case !p.has(name):
			return 0
		case p.args.Named[name].Number != 0:
			return on
		}
		return off
	}
	charSets := map[int]metadata.PInvokeFlags{
		charSetAnsi: metadata.PInvokeCharSetAnsi, charSetUnicode: metadata.PInvokeCharSetUnicode, charSetAuto: metadata.PInvokeCharSetAuto}
	// CallingConvention numbers them from 1, in the order of the flags.
	convention := metadata.PInvokeFlags(cmp.Or(p.args.Named["CallingConvention"].Number, 1)) * metadata.PInvokeCallConvWinapi
	flags := convention&metadata.PInvokeCallConvMask | charSets[p.args.Named["CharSet"].Number] |
		choice("ExactSpelling", metadata.PInvokeNoMangle, 0) | choice("SetLastError", metadata.PInvokeSetLastError, 0) |
		choice("BestFitMapping", metadata.PInvokeBestFit, metadata.PInvokeNoBestFit) |
		choice("ThrowOnUnmappableChar", metadata.PInvokeThrowOnUnmappable, metadata.PInvokeNoThrowOnUnmappable)
	entry := cmp.Or(p.args.Named["EntryPoint"].Text, p.module.Name(p.parent))
	entryName := p.module.String(entry)
	scope := p.module.Add(metadata.TableModuleRef, p.module.String(library))
	p.module.Put(metadata.TableImplMap, cell(flags), cell(p.parent), entryName, cell(scope))
	p.changeFlags(0, cell(metadata.MethodPInvoke))
	if p.has("PreserveSig") && p.args.Named["PreserveSig"].Number == 0 {
		p.changeImplFlags(metadata.ImplPreserveSig, 0)
	} else {
		p.changeImplFlags(0, metadata.ImplPreserveSig)
	}
}

func (p pseudoAttribute) setMarshalling() {
	spec := metadata.MarshalSpec{Native: metadata.NativeType(p.args.Fixed[0].Number), Count: p.size("SizeConst"), SizeParam: -1,
		Element: metadata.NativeType(p.args.Named["ArraySubType"].Number), Cookie: p.args.Named["MarshalCookie"].Text,
		Marshaler: cmp.Or(p.args.Named["MarshalType"].Text, p.args.Named["MarshalTypeRef"].Text)}
	if p.has("SizeParamIndex") {
		spec.SizeParam = p.size("SizeParamIndex")
	}
	isField := p.parent.Table() == metadata.TableField
	switch spec.Native {
	case metadata.NativeInlineText, metadata.NativeInlineArray:
		if !isField || p.has("SizeParamIndex") || spec.Native == metadata.NativeInlineText && !p.has("SizeConst") {
			panic(invalidAttribute())
		}
		if !p.has("SizeConst") {
			spec.Count = 1
		}
	case metadata.NativeCustom:
		if spec.Marshaler == "" {
			panic(invalidAttribute())
		}
	}
	p.module.Put(metadata.TableFieldMarshal, cell(p.parent), p.module.Blob(spec.Encode()))
	if isField {
		p.changeFlags(0, cell(metadata.FieldHasMarshal))
	} else {
		p.changeFlags(0, cell(metadata.ParamHasMarshal))
	}
}

// setAccessorMarshalling passes a property's attribute on to its getter's result and its setter's value.
func (p pseudoAttribute) setAccessorMarshalling() {
	for row := range p.module.Accessors(p.parent).All() {
		accessor := p.module.MethodSemantics(row)
		sequence := 0
		if accessor.Semantics == metadata.SemanticsSetter {
			sig, _ := metadata.ParseMethodSig(p.module.MethodDef(accessor.Method).Signature) // CoreLib has just written it.
			sequence = len(sig.Params)
		}
		for param := range p.module.Params(accessor.Method).All() {
			if p.module.Param(param).Sequence == sequence {
				pseudoAttribute{p.module, param, p.args}.setMarshalling()
			}
		}
	}
}
