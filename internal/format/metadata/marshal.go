package metadata

import "cmp"

// NativeType is UnmanagedType: what a field or parameter is converted to for native code. Zero is the default.
type NativeType uint8

// The native types that mean something outside Windows.
const (
	NativeBool          NativeType = 0x02
	NativeI1            NativeType = 0x03
	NativeU1            NativeType = 0x04
	NativeI2            NativeType = 0x05
	NativeU2            NativeType = 0x06
	NativeI4            NativeType = 0x07
	NativeU4            NativeType = 0x08
	NativeI8            NativeType = 0x09
	NativeU8            NativeType = 0x0A
	NativeR4            NativeType = 0x0B
	NativeR8            NativeType = 0x0C
	NativeCurrency      NativeType = 0x0F
	NativeBStr          NativeType = 0x13
	NativeString        NativeType = 0x14
	NativeWideString    NativeType = 0x15
	NativeTString       NativeType = 0x16
	NativeInlineText    NativeType = 0x17
	NativeStruct        NativeType = 0x1B
	NativeInlineArray   NativeType = 0x1E
	NativeInt           NativeType = 0x1F
	NativeUInt          NativeType = 0x20
	NativeAnsiBStr      NativeType = 0x23
	NativeTBStr         NativeType = 0x24
	NativeFunction      NativeType = 0x26
	NativeAsAny         NativeType = 0x28
	NativeArray         NativeType = 0x2A
	NativeStructPointer NativeType = 0x2B
	NativeCustom        NativeType = 0x2C
	NativeError         NativeType = 0x2D
	NativeUTF8String    NativeType = 0x30
	// NativeUnspecified is how compilers write the default for elements.
	NativeUnspecified NativeType = 0x50
)

// MarshalSpec is what a MarshalAsAttribute says (II.23.4).
type MarshalSpec struct {
	Native, Element NativeType
	// Count is a constant number of elements, and SizeParam the parameter that gives more, or -1.
	Count, SizeParam  int
	Marshaler, Cookie string
}

// ParseMarshalSpec reads a descriptor, which may be empty. It panics with a *FormatError.
func ParseMarshalSpec(blob []byte) MarshalSpec {
	r := NewBlobReader(blob)
	optional := func(absent int) int {
		if r.Len() == 0 {
			return absent
		}
		return int(r.Compressed())
	}
	spec := MarshalSpec{Native: NativeType(optional(0)), SizeParam: -1}
	switch spec.Native {
	case NativeInlineText, NativeInlineArray:
		spec.Count = optional(0)
		spec.Element = NativeType(optional(0))
	case NativeArray:
		spec.Element = NativeType(optional(0))
		spec.SizeParam = optional(-1)
		spec.Count = optional(0)
		if optional(1) == 0 {
			spec.SizeParam = -1
		}
	case NativeCustom:
		r.SerString()
		r.SerString()
		spec.Marshaler, _ = r.SerString()
		spec.Cookie, _ = r.SerString()
	}
	return spec
}

// Encode is the inverse of [ParseMarshalSpec].
func (s MarshalSpec) Encode() []byte {
	blob := []byte{byte(s.Native)}
	numbers := func(all ...int) {
		for _, n := range all {
			blob = AppendCompressed(blob, uint32(n))
		}
	}
	switch s.Native {
	case NativeInlineText, NativeInlineArray:
		numbers(s.Count)
		if s.Element != 0 {
			numbers(int(s.Element))
		}
	case NativeArray:
		numbers(int(cmp.Or(s.Element, NativeUnspecified)))
		if s.SizeParam >= 0 {
			numbers(s.SizeParam, s.Count, 1)
		} else if s.Count > 0 {
			numbers(0, s.Count, 0)
		}
	case NativeCustom:
		for _, text := range []string{"", "", s.Marshaler, s.Cookie} {
			numbers(len(text))
			blob = append(blob, text...)
		}
	}
	return blob
}
