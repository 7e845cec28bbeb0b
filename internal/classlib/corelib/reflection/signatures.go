package reflection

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

func signatureFunctions() table {
	return table{
		"Signature_Init":     binding.Proc5(call.initSignature),
		"Signature_AreEqual": binding.Func6(call.signaturesAreEqual),
		"Signature::GetParameterOffsetInternal": binding.Func3(func(_ call, blob mem.Ptr[byte], size, index int32) int32 {
			if size == 0 {
				return 0 // An array's method has no signature in metadata, and no modifiers.
			}
			r := metadata.NewBlobReader(blob.Slice(size))
			return skipToParameter(&r, index)
		}),
		"Signature::GetTypeParameterOffsetInternal":                          binding.Func4(typeParameterOffset),
		"Signature::GetCallingConventionFromFunctionPointerAtOffsetInternal": binding.Func3(callingConventionFromFunctionPointerAtOffset),
		"Signature_GetCustomModifiersAtOffset":                               binding.Proc4(call.customModifiers),
	}.Then(call.announceLoads)
}

func (c call) signaturesAreEqual(
	a mem.Ptr[byte], sizeA int32, ownerA qcall.Type, b mem.Ptr[byte], sizeB int32, ownerB qcall.Type,
) qcall.Bool {
	parse := func(blob []byte, owner *types.Type) *types.Signature {
		return owner.Assembly().ParseSignature(blob, owner.Generics())
	}
	x := parse(a.Slice(sizeA), c.typeOf(ownerA))
	y := parse(b.Slice(sizeB), c.typeOf(ownerB))
	return qcall.BoolOf(x.Equal(y))
}

func callingConventionFromFunctionPointerAtOffset(_ call, blob mem.Ptr[byte], size, offset int32) int32 {
	if offset < 0 || size == 0 {
		return 0
	}
	r := readerAt(blob.Slice(size), offset)
	if sig := r.Type(); sig.Unmodified().Element == metadata.ElementFnPtr {
		return int32(sig.Unmodified().Method.Convention.Kind())
	}
	return 0
}

func readerAt(blob []byte, offset int32) metadata.BlobReader {
	r := metadata.NewBlobReader(blob)
	r.Bytes(int(offset))
	return r
}

// skipToParameter reads a signature up to a type: its result is 0, and its parameters follow.
func skipToParameter(r *metadata.BlobReader, index int32) int32 {
	if convention := metadata.CallingConvention(r.Byte()); convention.Kind() != metadata.ConventionField {
		r.Compressed()
		if convention.Has(metadata.ConventionGeneric) {
			r.Compressed()
		}
	}
	return skipTypes(r, index)
}

func skipTypes(r *metadata.BlobReader, count int32) int32 {
	for range count {
		r.Type()
	}
	return int32(r.Offset())
}

func typeParameterOffset(_ call, blob mem.Ptr[byte], size, offset, index int32) int32 {
	if offset < 0 || size == 0 {
		return -1
	}
	for r := readerAt(blob.Slice(size), offset); ; {
		switch metadata.ElementType(r.Byte()) {
		case metadata.ElementModOpt, metadata.ElementModReq:
			r.TypeToken()
		case metadata.ElementFnPtr:
			return skipToParameter(&r, index)
		case metadata.ElementGenericInst:
			r.Type()
			r.Compressed()
			return skipTypes(&r, index)
		case metadata.ElementArray, metadata.ElementSZArray, metadata.ElementPtr, metadata.ElementByRef:
			return int32(r.Offset())
		default:
			return -1
		}
	}
}

// scopeOf returns the assembly and the generic context of a Signature object.
func (c call) scopeOf(signature vm.Object) (*types.Assembly, types.Generics) {
	if m := c.handles.MethodFor(mem.Load[vm.MethodHandle](c.objects.Field(signature, contract.SignatureMethod))); m != nil {
		return m.Assembly(), m.Generics()
	}
	owner := c.handles.Represented(c.objects.Get(signature, contract.SignatureDeclaringType))
	return owner.Assembly(), owner.Generics()
}

func (c call) initSignature(s qcall.Slot, given mem.Ptr[byte], size int32, field vm.FieldHandle, method vm.MethodHandle) {
	o := s.Get(c.objects)
	blob := given.Slice(size)
	var sig *types.Signature
	mem.Store(c.objects.Field(o, contract.SignatureMethod), method)
	switch {
	case method != 0:
		blob = c.handles.MethodFor(method).SignatureBlob()
		sig = c.handles.MethodFor(method).Signature()
	case field != 0:
		blob = c.handles.FieldFor(field).SignatureBlob()
		sig = &types.Signature{Return: c.handles.FieldFor(field).Type()}
	case metadata.IsFieldSig(blob):
		a, g := c.scopeOf(o)
		sig = &types.Signature{Return: a.FieldType(blob, g)}
	default:
		a, g := c.scopeOf(o)
		sig = a.ParseSignature(blob, g)
	}
	c.objects.Field(o, contract.SignatureBlob).StoreAddr(mem.AddrOf(blob))
	mem.Store(c.objects.Field(o, contract.SignatureBlobSize), int32(len(blob)))
	if c.objects.Get(o, contract.SignatureResult) != 0 {
		return // A dynamic method's are given.
	}
	const standard, varArgs = 1, 2
	convention := int32(sig.Convention&(metadata.ConventionHasThis|metadata.ConventionExplicitThis)) | standard
	if sig.Convention.Kind() == metadata.ConventionVarArg {
		convention += varArgs - standard
	}
	mem.Store(c.objects.Field(o, contract.SignatureConvention), convention)
	c.objects.Set(o, contract.SignatureArguments, qcall.TypeArray(c.thread, sig.Params, true))
	c.objects.Set(o, contract.SignatureResult, c.handles.TypeObject(sig.Return))
}

// customModifiers lists them innermost first, as .NET does.
func (c call) customModifiers(s qcall.Slot, offset int32, isRequired qcall.Bool, result qcall.Slot) {
	o := s.Get(c.objects)
	var found []*types.Type
	size := mem.Size(mem.Load[int32](c.objects.Field(o, contract.SignatureBlobSize)))
	if offset >= 0 && size > 0 {
		a, g := c.scopeOf(o)
		r := readerAt(c.objects.Field(o, contract.SignatureBlob).LoadAddr().Bytes(size), offset)
		for sig := r.Type(); sig.IsModifier(); sig = *sig.Inner {
			if sig.Required == (isRequired != 0) {
				found = slices.Insert(found, 0, a.Type(sig.Token, g))
			}
		}
	}
	result.Set(c.objects, qcall.TypeArray(c.thread, found, false))
}
