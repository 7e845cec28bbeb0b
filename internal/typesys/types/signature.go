package types

import (
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A Signature is what a method, call site or function pointer takes and returns. It must not be changed.
type Signature struct {
	Convention metadata.CallingConvention
	Return     *Type
	Params     []*Type // without an implicit this
}

// HasThis reports whether a this that Params leaves out comes first.
func (s *Signature) HasThis() bool {
	return s.Convention.Has(metadata.ConventionHasThis) && !s.Convention.Has(metadata.ConventionExplicitThis)
}

// IsUnmanaged reports whether a call with this signature goes to native code.
func (s *Signature) IsUnmanaged() bool { return s.Convention.IsUnmanaged() }

// Equal reports whether two signatures have the same convention and types.
func (s *Signature) Equal(other *Signature) bool {
	return s.Convention == other.Convention && s.Return == other.Return && slices.Equal(s.Params, other.Params)
}

// Substitute returns s with its generic parameters replaced.
func (s *Signature) Substitute(g Generics) *Signature {
	result := &Signature{s.Convention, s.Return.Substitute(g), make([]*Type, len(s.Params))}
	for i, param := range s.Params {
		result.Params[i] = param.Substitute(g)
	}
	return result
}

// ParseSignature resolves the signature of a method or call site.
func (a *Assembly) ParseSignature(blob []byte, g Generics) *Signature {
	r := a.readSignature(blob, g)
	return r.signature()
}

// FieldType resolves the signature of a field.
func (a *Assembly) FieldType(blob []byte, g Generics) *Type {
	r := a.readSignature(blob, g)
	r.blob.FieldHeader()
	return r.nextType()
}

// A sigReader resolves the types of one signature as it reads them. It makes no tree of them, which would be several times as large
// as the types themselves.
type sigReader struct {
	blob     metadata.BlobReader
	assembly *Assembly
	generics Generics
	// positional reads every method type parameter as its position alone.
	positional bool
	// depth counts the types around the one that is being read, also through TypeSpecs.
	depth int
}

func (a *Assembly) readSignature(blob []byte, g Generics) sigReader {
	return sigReader{blob: metadata.NewBlobReader(blob), assembly: a, generics: g}
}

func (r *sigReader) peek() metadata.ElementType { return metadata.ElementType(r.blob.Peek()) }

func (r *sigReader) signature() *Signature {
	header := r.blob.MethodHeader()
	s := &Signature{header.Convention &^ metadata.ConventionGeneric, r.nextType(), make([]*Type, header.Params)}
	for i := range s.Params {
		r.blob.SkipSentinel()
		s.Params[i] = r.nextType()
	}
	return s
}

// enter reads the element that begins a type. The caller lowers the depth again at the type's end.
func (r *sigReader) enter() metadata.ElementType {
	r.depth++
	if r.depth > MaxSignatureDepth {
		panic(r.assembly.malformed("signatures nest more than %d deep", MaxSignatureDepth))
	}
	return metadata.ElementType(r.blob.Byte())
}

func (r *sigReader) nextType() *Type {
	r.skipModifiers()
	t := r.typeAfter(r.enter())
	r.depth--
	return t
}

func (r *sigReader) skipModifiers() {
	for {
		switch r.peek() {
		case metadata.ElementModOpt, metadata.ElementModReq:
			r.blob.Byte()
			r.blob.TypeToken()
		case metadata.ElementModInternal:
			r.blob.Uint16() // the element, and whether it is required
			r.blob.Uint64()
		default:
			return
		}
	}
}

// typeAfter reads the rest of a type that begins with an element.
func (r *sigReader) typeAfter(element metadata.ElementType) *Type {
	u := r.assembly.context.u
	switch element {
	case metadata.ElementString:
		return u.Core.String
	case metadata.ElementObject:
		return u.Core.Object
	case metadata.ElementTypedByRef:
		return u.Core.TypedReference
	case metadata.ElementClass, metadata.ElementValueType:
		return r.token(r.blob.TypeToken())
	case metadata.ElementPtr:
		return r.nextType().Pointer()
	case metadata.ElementByRef:
		return r.nextType().ByRef()
	case metadata.ElementSZArray:
		return r.nextType().Vector()
	case metadata.ElementArray:
		elem := r.nextType()
		return elem.Array(r.blob.ArrayShape().Rank)
	case metadata.ElementFnPtr:
		return u.FunctionPointer(r.signature())
	case metadata.ElementVar:
		return r.argument(r.generics.Type)
	case metadata.ElementMVar:
		if r.positional {
			return u.position(int(r.blob.Compressed()))
		}
		return r.argument(r.generics.Method)
	case metadata.ElementGenericInst:
		return r.instantiation()
	case metadata.ElementPinned:
		return r.nextType()
	case metadata.ElementInternal:
		if r.generics.Handles != nil {
			return r.generics.Handles(r.blob.Uint64())
		}
	default:
		if kind := Kind(element); kind == Void || kind.IsPrimitive() {
			return u.primitives[kind]
		}
	}
	panic(r.assembly.malformed("a signature holds element type 0x%X", uint8(element)))
}

func (r *sigReader) instantiation() *Type {
	r.blob.ExpectGenericType()
	definition := r.nextType()
	args := make([]*Type, 0, 4)
	for range r.blob.ArgumentCount() {
		args = append(args, r.nextType())
	}
	return definition.Instantiate(args...)
}

func (r *sigReader) argument(args []*Type) *Type {
	index := int(r.blob.Compressed())
	if index >= len(args) {
		panic(r.assembly.malformed("a signature names generic parameter %d of %d", index, len(args)))
	}
	return args[index]
}

func (r *sigReader) token(token metadata.Token) *Type {
	a := r.assembly
	switch token.Table() {
	case metadata.TableTypeDef:
		return a.definition(token, 0)
	case metadata.TableTypeRef:
		return a.reference(token, 0)
	}
	spec := *r
	spec.blob = metadata.NewBlobReader(a.module.TypeSpec(token))
	return spec.nextType()
}
