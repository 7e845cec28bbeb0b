package metadata

// These read the parts of a signature that are not types. They also serve readers that walk it without making a [TypeSig].

// A MethodHeader is what comes before the result and the parameters in a method's signature.
type MethodHeader struct {
	Convention            CallingConvention
	GenericParams, Params int
}

// MethodHeader reads the start of the signature of a method, call site, function pointer or property.
func (r *BlobReader) MethodHeader() MethodHeader {
	header := MethodHeader{Convention: CallingConvention(r.Byte())}
	if kind := header.Convention.Kind(); kind == ConventionField || kind == ConventionLocals || kind > ConventionUnmanaged {
		panic(malformed("a signature that begins with 0x%02X is not that of a method", header.Convention))
	}
	if header.Convention.Has(ConventionGeneric) {
		header.GenericParams = int(r.Compressed())
	}
	header.Params = r.count()
	return header
}

// SkipSentinel reads the mark before a vararg call's further arguments, and reports whether that was next.
func (r *BlobReader) SkipSentinel() bool {
	if ElementType(r.Peek()) != ElementSentinel {
		return false
	}
	r.Byte()
	return true
}

// FieldHeader reads the start of a field's signature.
func (r *BlobReader) FieldHeader() { r.expect(ConventionField, "a field") }

// LocalsHeader reads the start of a signature of locals, and returns their number.
func (r *BlobReader) LocalsHeader() int {
	r.expect(ConventionLocals, "locals")
	return r.count()
}

// MethodSpecHeader reads the start of a MethodSpec's type arguments, and returns their number.
func (r *BlobReader) MethodSpecHeader() int {
	r.expect(ConventionMethodSpec, "a method instantiation")
	return r.count()
}

func (r *BlobReader) expect(kind CallingConvention, what string) {
	if found := CallingConvention(r.Byte()); found.Kind() != kind {
		panic(malformed("a signature that begins with 0x%02X is not that of %s", found, what))
	}
}

// ExpectGenericType checks that the next type may follow ElementGenericInst. It reads nothing.
func (r *BlobReader) ExpectGenericType() {
	if e := ElementType(r.Peek()); e != ElementClass && e != ElementValueType && e != ElementInternal {
		panic(malformed("a generic instantiation lacks its type"))
	}
}

// ArgumentCount reads how many type arguments follow a generic type.
func (r *BlobReader) ArgumentCount() int {
	count := r.count()
	if count == 0 {
		panic(malformed("a generic instantiation lacks its arguments"))
	}
	return count
}

// ArrayShape reads what follows the element type of an ElementArray.
func (r *BlobReader) ArrayShape() *ArrayShape {
	shape := &ArrayShape{Rank: int(r.Compressed())}
	for range r.count() {
		shape.Sizes = append(shape.Sizes, r.Compressed())
	}
	for range r.count() {
		shape.LowerBounds = append(shape.LowerBounds, r.CompressedSigned())
	}
	if shape.Rank == 0 || len(shape.Sizes) > shape.Rank || len(shape.LowerBounds) > shape.Rank {
		panic(malformed("an array of rank %d has an impossible shape", shape.Rank))
	}
	return shape
}
