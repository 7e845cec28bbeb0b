package metadata

// MaxSignatureDepth is how deeply types may nest in one signature. A TypeSpec token within a signature is not followed
// here: whoever follows it must bound that recursion too.
const MaxSignatureDepth = 1024

// MaxArrayRank is the most dimensions that an array type can have.
const MaxArrayRank = 32

// TypeSig is a type as a signature spells it (II.23.2.12). Element says which other fields are set.
type TypeSig struct {
	Element  ElementType
	Required bool        // ModReq, and a ModInternal that is required
	Token    Token       // Class, ValueType, ModReq, ModOpt: a TypeDef, TypeRef or TypeSpec
	Index    int         // Var, MVar
	Handle   uint64      // Internal, ModInternal. Nothing has checked it.
	Inner    *TypeSig    // Ptr, ByRef, SZArray, Array, Pinned, modifiers; the generic type of a GenericInst
	Args     []TypeSig   // GenericInst
	Shape    *ArrayShape // Array
	Method   *MethodSig  // FnPtr
}

// IsModifier reports whether t is a custom modifier on t.Inner.
func (t *TypeSig) IsModifier() bool {
	return t.Element == ElementModReq || t.Element == ElementModOpt || t.Element == ElementModInternal
}

// Unmodified returns the type under t's custom modifiers.
func (t *TypeSig) Unmodified() *TypeSig {
	for t.IsModifier() {
		t = t.Inner
	}
	return t
}

// ArrayShape is the rank of an array type, with the bounds of those first dimensions that declare any.
type ArrayShape struct {
	Rank        int
	Sizes       []uint32
	LowerBounds []int32
}

// MethodSig is the signature of a method, call site, function pointer or property.
type MethodSig struct {
	Convention    CallingConvention
	GenericParams int
	Result        TypeSig
	Params        []TypeSig // without the implicit this
	FixedParams   int       // how many come before a vararg call's sentinel; otherwise all
}

// ParseMethodSig parses the signature of a MethodDef, method MemberRef, calli or Property.
func ParseMethodSig(blob []byte) (sig MethodSig, err error) {
	defer Recover(&err)
	r := NewBlobReader(blob)
	return r.methodSig(0), nil
}

// ParseFieldSig parses the signature of a Field or field MemberRef.
func ParseFieldSig(blob []byte) (sig TypeSig, err error) {
	defer Recover(&err)
	r := NewBlobReader(blob)
	r.FieldHeader()
	return r.Type(), nil
}

// ParseLocalsSig parses the types of a method's locals.
func ParseLocalsSig(blob []byte) (locals []TypeSig, err error) {
	defer Recover(&err)
	r := NewBlobReader(blob)
	return r.types(r.LocalsHeader(), 0), nil
}

// ParseMethodSpec parses the type arguments of a MethodSpec.
func ParseMethodSpec(blob []byte) (args []TypeSig, err error) {
	defer Recover(&err)
	r := NewBlobReader(blob)
	return r.types(r.MethodSpecHeader(), 0), nil
}

// ParseTypeSpec parses the signature of a TypeSpec.
func ParseTypeSpec(blob []byte) (sig TypeSig, err error) {
	defer Recover(&err)
	r := NewBlobReader(blob)
	return r.Type(), nil
}

// Type reads one type, with its modifiers.
func (r *BlobReader) Type() TypeSig { return r.typeSig(0) }

func (r *BlobReader) typeSig(depth int) TypeSig {
	depth++
	if depth > MaxSignatureDepth {
		panic(malformed("a signature nests types more than %d deep", MaxSignatureDepth))
	}
	t := TypeSig{Element: ElementType(r.Byte())}
	switch t.Element {
	case ElementVoid, ElementString, ElementObject, ElementTypedByRef, ElementI, ElementU:
	case ElementClass, ElementValueType:
		t.Token = r.TypeToken()
	case ElementVar, ElementMVar:
		t.Index = int(r.Compressed())
	case ElementInternal:
		t.Handle = r.Uint64()
	case ElementPtr, ElementByRef, ElementSZArray, ElementPinned:
		t.Inner = new(r.typeSig(depth))
	case ElementModReq, ElementModOpt:
		t.Required = t.Element == ElementModReq
		t.Token = r.TypeToken()
		t.Inner = new(r.typeSig(depth))
	case ElementModInternal:
		t.Required = r.Byte() != 0
		t.Handle = r.Uint64()
		t.Inner = new(r.typeSig(depth))
	case ElementArray:
		t.Inner = new(r.typeSig(depth))
		t.Shape = r.ArrayShape()
	case ElementGenericInst:
		r.ExpectGenericType()
		t.Inner = new(r.typeSig(depth))
		t.Args = r.types(r.ArgumentCount(), depth)
	case ElementFnPtr:
		t.Method = new(r.methodSig(depth))
	default:
		if t.Element.FixedSize() == 0 {
			panic(malformed("a signature has the unknown element type 0x%02X", t.Element))
		}
	}
	return t
}

func (r *BlobReader) types(count, depth int) []TypeSig {
	types := make([]TypeSig, count)
	for i := range types {
		types[i] = r.typeSig(depth)
	}
	return types
}

func (r *BlobReader) methodSig(depth int) MethodSig {
	header := r.MethodHeader()
	sig := MethodSig{Convention: header.Convention, GenericParams: header.GenericParams, FixedParams: header.Params}
	sig.Params = make([]TypeSig, header.Params)
	sig.Result = r.typeSig(depth)
	for i := range sig.Params {
		if sig.FixedParams > i && r.SkipSentinel() {
			sig.FixedParams = i
		}
		sig.Params[i] = r.typeSig(depth)
	}
	return sig
}
