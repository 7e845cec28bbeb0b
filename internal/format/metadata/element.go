package metadata

// ElementType is the byte that begins a type in a signature (II.23.1.16).
type ElementType uint8

// The element types.
const (
	ElementEnd         ElementType = 0x00
	ElementVoid        ElementType = 0x01
	ElementBoolean     ElementType = 0x02
	ElementChar        ElementType = 0x03
	ElementI1          ElementType = 0x04
	ElementU1          ElementType = 0x05
	ElementI2          ElementType = 0x06
	ElementU2          ElementType = 0x07
	ElementI4          ElementType = 0x08
	ElementU4          ElementType = 0x09
	ElementI8          ElementType = 0x0A
	ElementU8          ElementType = 0x0B
	ElementR4          ElementType = 0x0C
	ElementR8          ElementType = 0x0D
	ElementString      ElementType = 0x0E
	ElementPtr         ElementType = 0x0F
	ElementByRef       ElementType = 0x10
	ElementValueType   ElementType = 0x11
	ElementClass       ElementType = 0x12
	ElementVar         ElementType = 0x13
	ElementArray       ElementType = 0x14
	ElementGenericInst ElementType = 0x15
	ElementTypedByRef  ElementType = 0x16
	ElementI           ElementType = 0x18
	ElementU           ElementType = 0x19
	ElementFnPtr       ElementType = 0x1B
	ElementObject      ElementType = 0x1C
	ElementSZArray     ElementType = 0x1D
	ElementMVar        ElementType = 0x1E
	ElementModReq      ElementType = 0x1F
	ElementModOpt      ElementType = 0x20
	ElementInternal    ElementType = 0x21 // a type given by its run-time handle, in a DynamicMethod's signatures
	ElementModInternal ElementType = 0x22 // a modifier given likewise
	ElementSentinel    ElementType = 0x41
	ElementPinned      ElementType = 0x45

	// These appear only in custom attributes.
	ElementSystemType ElementType = 0x50
	ElementBoxed      ElementType = 0x51
	ElementEnum       ElementType = 0x55
)

// FixedSize returns the size of a Boolean, Char, or number of fixed width, and 0 for every other type.
func (e ElementType) FixedSize() int {
	switch e {
	case ElementBoolean, ElementI1, ElementU1:
		return 1
	case ElementChar, ElementI2, ElementU2:
		return 2
	case ElementI4, ElementU4, ElementR4:
		return 4
	case ElementI8, ElementU8, ElementR8:
		return 8
	}
	return 0
}

// CallingConvention is the byte that begins a signature: a kind, and flags.
type CallingConvention uint8

// The kinds, then the flags.
const (
	ConventionDefault    CallingConvention = 0x0
	ConventionC          CallingConvention = 0x1
	ConventionStdCall    CallingConvention = 0x2
	ConventionThisCall   CallingConvention = 0x3
	ConventionFastCall   CallingConvention = 0x4
	ConventionVarArg     CallingConvention = 0x5
	ConventionField      CallingConvention = 0x6
	ConventionLocals     CallingConvention = 0x7
	ConventionProperty   CallingConvention = 0x8
	ConventionUnmanaged  CallingConvention = 0x9
	ConventionMethodSpec CallingConvention = 0xA

	ConventionGeneric      CallingConvention = 0x10
	ConventionHasThis      CallingConvention = 0x20
	ConventionExplicitThis CallingConvention = 0x40
)

// Kind returns the convention without its flags.
func (c CallingConvention) Kind() CallingConvention { return c & 0xF }

// Has reports whether any of the flags is set.
func (c CallingConvention) Has(flags CallingConvention) bool { return c&flags != 0 }

// IsUnmanaged reports whether a call with this convention goes to native code.
func (c CallingConvention) IsUnmanaged() bool {
	kind := c.Kind()
	return kind >= ConventionC && kind <= ConventionFastCall || kind == ConventionUnmanaged
}

// IsFieldSig reports whether a MemberRef's signature is a field's.
func IsFieldSig(blob []byte) bool {
	return len(blob) > 0 && CallingConvention(blob[0]).Kind() == ConventionField
}
