package metadata

// TypeFlags are the attributes of a type.
type TypeFlags uint32

// The values of [TypeFlags].
const (
	TypeVisibilityMask          TypeFlags = 0x7
	TypeNotPublic               TypeFlags = 0x0
	TypePublic                  TypeFlags = 0x1
	TypeNestedPublic            TypeFlags = 0x2
	TypeNestedPrivate           TypeFlags = 0x3
	TypeNestedFamily            TypeFlags = 0x4
	TypeNestedAssembly          TypeFlags = 0x5
	TypeNestedFamilyAndAssembly TypeFlags = 0x6
	TypeNestedFamilyOrAssembly  TypeFlags = 0x7
	TypeLayoutMask              TypeFlags = 0x18
	TypeAutoLayout              TypeFlags = 0x0
	TypeSequentialLayout        TypeFlags = 0x8
	TypeExplicitLayout          TypeFlags = 0x10
	TypeInterface               TypeFlags = 0x20
	TypeAbstract                TypeFlags = 0x80
	TypeSealed                  TypeFlags = 0x100
	TypeSpecialName             TypeFlags = 0x400
	TypeRuntimeSpecialName      TypeFlags = 0x800
	TypeImport                  TypeFlags = 0x1000
	TypeSerializable            TypeFlags = 0x2000
	TypeWindowsRuntime          TypeFlags = 0x4000
	TypeStringFormatMask        TypeFlags = 0x30000
	TypeAnsiClass               TypeFlags = 0x0
	TypeUnicodeClass            TypeFlags = 0x10000
	TypeAutoClass               TypeFlags = 0x20000
	TypeHasSecurity             TypeFlags = 0x40000
	TypeBeforeFieldInit         TypeFlags = 0x100000
	TypeForwarder               TypeFlags = 0x200000
)

// Has reports whether any of the bits is set.
func (f TypeFlags) Has(bits TypeFlags) bool { return f&bits != 0 }

// Visibility returns the value under [TypeVisibilityMask].
func (f TypeFlags) Visibility() TypeFlags { return f & TypeVisibilityMask }

// Layout returns the value under [TypeLayoutMask].
func (f TypeFlags) Layout() TypeFlags { return f & TypeLayoutMask }

// StringFormat returns the value under [TypeStringFormatMask].
func (f TypeFlags) StringFormat() TypeFlags { return f & TypeStringFormatMask }

// Access says who may use a field or method.
type Access uint8

// The values of [Access].
const (
	AccessCompilerControlled Access = 0x0
	AccessPrivate            Access = 0x1
	AccessFamilyAndAssembly  Access = 0x2
	AccessAssembly           Access = 0x3
	AccessFamily             Access = 0x4
	AccessFamilyOrAssembly   Access = 0x5
	AccessPublic             Access = 0x6
)

// FieldFlags are the attributes of a field.
type FieldFlags uint16

// The values of [FieldFlags].
const (
	FieldStatic             FieldFlags = 0x10
	FieldInitOnly           FieldFlags = 0x20
	FieldLiteral            FieldFlags = 0x40
	FieldNotSerialized      FieldFlags = 0x80
	FieldHasRVA             FieldFlags = 0x100
	FieldSpecialName        FieldFlags = 0x200
	FieldRuntimeSpecialName FieldFlags = 0x400
	FieldHasMarshal         FieldFlags = 0x1000
	FieldPInvoke            FieldFlags = 0x2000
	FieldHasDefault         FieldFlags = 0x8000
)

// Has reports whether any of the bits is set.
func (f FieldFlags) Has(bits FieldFlags) bool { return f&bits != 0 }

// Access returns who may use the member.
func (f FieldFlags) Access() Access { return Access(f & 7) }

// MethodFlags are the attributes of a method.
type MethodFlags uint16

// The values of [MethodFlags].
const (
	MethodUnmanagedExport    MethodFlags = 0x8
	MethodStatic             MethodFlags = 0x10
	MethodFinal              MethodFlags = 0x20
	MethodVirtual            MethodFlags = 0x40
	MethodHideBySig          MethodFlags = 0x80
	MethodNewSlot            MethodFlags = 0x100
	MethodStrict             MethodFlags = 0x200
	MethodAbstract           MethodFlags = 0x400
	MethodSpecialName        MethodFlags = 0x800
	MethodRuntimeSpecialName MethodFlags = 0x1000
	MethodPInvoke            MethodFlags = 0x2000
	MethodHasSecurity        MethodFlags = 0x4000
	MethodRequireSecObject   MethodFlags = 0x8000
)

// Has reports whether any of the bits is set.
func (f MethodFlags) Has(bits MethodFlags) bool { return f&bits != 0 }

// Access returns who may use the member.
func (f MethodFlags) Access() Access { return Access(f & 7) }

// ImplFlags say how a method is implemented.
type ImplFlags uint16

// The values of [ImplFlags].
const (
	ImplCodeTypeMask           ImplFlags = 0x3
	ImplIL                     ImplFlags = 0x0
	ImplNative                 ImplFlags = 0x1
	ImplOptIL                  ImplFlags = 0x2
	ImplRuntime                ImplFlags = 0x3
	ImplUnmanaged              ImplFlags = 0x4
	ImplNoInlining             ImplFlags = 0x8
	ImplForwardRef             ImplFlags = 0x10
	ImplSynchronized           ImplFlags = 0x20
	ImplNoOptimization         ImplFlags = 0x40
	ImplPreserveSig            ImplFlags = 0x80
	ImplAggressiveInlining     ImplFlags = 0x100
	ImplAggressiveOptimization ImplFlags = 0x200
	ImplInternalCall           ImplFlags = 0x1000
	ImplAsync                  ImplFlags = 0x2000
)

// Has reports whether any of the bits is set.
func (f ImplFlags) Has(bits ImplFlags) bool { return f&bits != 0 }

// CodeType returns the value under [ImplCodeTypeMask].
func (f ImplFlags) CodeType() ImplFlags { return f & ImplCodeTypeMask }

// ParamFlags are the attributes of a parameter.
type ParamFlags uint16

// The values of [ParamFlags].
const (
	ParamIn         ParamFlags = 0x1
	ParamOut        ParamFlags = 0x2
	ParamResult     ParamFlags = 0x8
	ParamOptional   ParamFlags = 0x10
	ParamHasDefault ParamFlags = 0x1000
	ParamHasMarshal ParamFlags = 0x2000
)

// Has reports whether any of the bits is set.
func (f ParamFlags) Has(bits ParamFlags) bool { return f&bits != 0 }

// PropertyFlags are the attributes of a property or event.
type PropertyFlags uint16

// The values of [PropertyFlags].
const (
	PropertySpecialName        PropertyFlags = 0x200
	PropertyRuntimeSpecialName PropertyFlags = 0x400
	PropertyHasDefault         PropertyFlags = 0x1000
)

// Semantics is the role of a method in a property or event.
type Semantics uint16

// The values of [Semantics].
const (
	SemanticsSetter   Semantics = 0x1
	SemanticsGetter   Semantics = 0x2
	SemanticsOther    Semantics = 0x4
	SemanticsAddOn    Semantics = 0x8
	SemanticsRemoveOn Semantics = 0x10
	SemanticsFire     Semantics = 0x20
)

// GenericParamFlags are the variance and special constraints of a generic parameter.
type GenericParamFlags uint16

// The values of [GenericParamFlags].
const (
	GenericVarianceMask       GenericParamFlags = 0x3
	GenericInvariant          GenericParamFlags = 0x0
	GenericCovariant          GenericParamFlags = 0x1
	GenericContravariant      GenericParamFlags = 0x2
	GenericReferenceType      GenericParamFlags = 0x4
	GenericValueType          GenericParamFlags = 0x8
	GenericDefaultConstructor GenericParamFlags = 0x10
	GenericAllowByRefLike     GenericParamFlags = 0x20
)

// Has reports whether any of the bits is set.
func (f GenericParamFlags) Has(bits GenericParamFlags) bool { return f&bits != 0 }

// Variance returns the value under [GenericVarianceMask].
func (f GenericParamFlags) Variance() GenericParamFlags { return f & GenericVarianceMask }

// PInvokeFlags say how a native import is found and called.
type PInvokeFlags uint16

// The values of [PInvokeFlags].
const (
	PInvokeNoMangle         PInvokeFlags = 0x1
	PInvokeCharSetMask      PInvokeFlags = 0x6
	PInvokeCharSetAnsi      PInvokeFlags = 0x2
	PInvokeCharSetUnicode   PInvokeFlags = 0x4
	PInvokeCharSetAuto      PInvokeFlags = 0x6
	PInvokeBestFit          PInvokeFlags = 0x10
	PInvokeNoBestFit        PInvokeFlags = 0x20
	PInvokeSetLastError     PInvokeFlags = 0x40
	PInvokeCallConvMask     PInvokeFlags = 0x700
	PInvokeCallConvWinapi   PInvokeFlags = 0x100
	PInvokeCallConvCdecl    PInvokeFlags = 0x200
	PInvokeCallConvStdcall  PInvokeFlags = 0x300
	PInvokeCallConvThiscall PInvokeFlags = 0x400
	PInvokeCallConvFastcall PInvokeFlags = 0x500

	PInvokeThrowOnUnmappable   PInvokeFlags = 0x1000
	PInvokeNoThrowOnUnmappable PInvokeFlags = 0x2000
)

// Has reports whether any of the bits is set.
func (f PInvokeFlags) Has(bits PInvokeFlags) bool { return f&bits != 0 }

// AssemblyFlags are the attributes of an assembly, or of a reference to one.
type AssemblyFlags uint32

// The values of [AssemblyFlags].
const (
	AssemblyHasPublicKey    AssemblyFlags = 0x1
	AssemblyRetargetable    AssemblyFlags = 0x100
	AssemblyContentTypeMask AssemblyFlags = 0xE00
	AssemblyWindowsRuntime  AssemblyFlags = 0x200
)

// Has reports whether any of the bits is set.
func (f AssemblyFlags) Has(bits AssemblyFlags) bool { return f&bits != 0 }

// ResourceFlags give the visibility of a manifest resource.
type ResourceFlags uint32

// The values of [ResourceFlags].
const (
	ResourcePublic  ResourceFlags = 0x1
	ResourcePrivate ResourceFlags = 0x2
)

// ImageFlags are the flags of the CLI header.
type ImageFlags uint32

// The values of [ImageFlags].
const (
	ImageILOnly           ImageFlags = 0x1
	ImageRequires32Bit    ImageFlags = 0x2
	ImageILLibrary        ImageFlags = 0x4
	ImageStrongNameSigned ImageFlags = 0x8
	ImageNativeEntryPoint ImageFlags = 0x10
	ImagePrefers32Bit     ImageFlags = 0x20000
)

// Has reports whether any of the bits is set.
func (f ImageFlags) Has(bits ImageFlags) bool { return f&bits != 0 }
