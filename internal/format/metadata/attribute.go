package metadata

import "iter"

// Attributes yields the custom attributes of parent whose class has that name. No type is loaded.
func (m *Module) Attributes(parent Token, namespace, name string) iter.Seq[CustomAttribute] {
	return func(yield func(CustomAttribute) bool) {
		for row := range m.CustomAttributes(parent).All() {
			attribute := m.CustomAttribute(row)
			ns, n := m.TypeName(m.AttributeClass(attribute))
			if n == name && ns == namespace && !yield(attribute) {
				return
			}
		}
	}
}

// An Argument is a number or a string in a custom attribute.
type Argument struct {
	Number int
	Text   string
}

// Arguments are those of an attribute that the runtime itself understands (II.23.3).
type Arguments struct {
	Fixed []Argument
	Named map[string]Argument
}

// ParseArguments reads an attribute's value, given the types that its constructor takes. It loads nothing, so a type is
// read as its name, and an enum as 32 bits. It panics with a *FormatError.
func ParseArguments(value []byte, fixed ...ElementType) Arguments {
	const prolog = 1
	all := Arguments{Named: map[string]Argument{}}
	r := NewBlobReader(value)
	if len(value) > 0 && r.Uint16() != prolog {
		panic(malformed("a custom attribute has no prolog"))
	}
	for _, element := range fixed {
		all.Fixed = append(all.Fixed, r.argument(element))
	}
	if r.Len() == 0 {
		return all
	}
	for range r.Uint16() {
		r.Byte() // whether it is a field or a property
		element := ElementType(r.Byte())
		if element == ElementEnum {
			r.SerString()
		}
		name, _ := r.SerString()
		all.Named[name] = r.argument(element)
	}
	return all
}

func (r *BlobReader) argument(element ElementType) Argument {
	switch element {
	case ElementBoolean:
		return Argument{Number: int(r.Byte())}
	case ElementI2:
		return Argument{Number: int(int16(r.Uint16()))}
	case ElementI4, ElementEnum:
		return Argument{Number: int(int32(r.Uint32()))}
	case ElementString, ElementSystemType:
		text, _ := r.SerString()
		return Argument{Text: text}
	}
	panic(malformed("a custom attribute has an argument of element type 0x%X", uint8(element)))
}

// TextArgument returns the string that an attribute's constructor takes first.
func (a CustomAttribute) TextArgument() string {
	r := NewBlobReader(a.Value)
	r.Uint16()
	text, _ := r.SerString()
	return text
}

// TextsArgument returns the array of strings that an attribute's constructor takes first. A null is "".
func (a CustomAttribute) TextsArgument() (all []string) {
	r := NewBlobReader(a.Value)
	r.Uint16()
	for range int32(r.Uint32()) {
		text, _ := r.SerString()
		all = append(all, text)
	}
	return all
}
