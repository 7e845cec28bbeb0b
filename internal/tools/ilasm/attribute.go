package ilasm

import (
	"cmp"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

const (
	attributeProlog = 1
	// maxCommentedSize is the largest value that a comment repeats in readable form. It bounds the recursion too.
	maxCommentedSize = 1024
)

func (p *printer) attributes(parent metadata.Token) {
	p.out.eachOf(parent, p.module.CustomAttributes, func(token metadata.Token) {
		attribute := p.module.CustomAttribute(token)
		constructor := must(p.speller.spell(attribute.Constructor))
		value := attribute.Value
		p.out.bytes(".custom "+constructor+" = ", value, p.speller.attributeComment(attribute))
		if r := metadata.NewBlobReader(value); len(value) > 0 && r.Uint16() != attributeProlog {
			panic(malformed("an attribute's value lacks its prolog"))
		}
	})
}

// attributesUnder lists a row's attributes, if it has any, after the directive that says whose they are.
func (p *printer) attributesUnder(parent metadata.Token, directive func() string) {
	if p.module.CustomAttributes(parent).Len() > 0 {
		p.out.line(directive())
		p.indentedAttributes(parent)
	}
}

func (p *printer) indentedAttributes(parent metadata.Token) {
	if p.module.CustomAttributes(parent).Len() > 0 {
		p.out.indent += "  "
		p.attributes(parent)
		p.out.indent = p.out.indent[2:]
	}
}

func (p *printer) permissions(parent metadata.Token) {
	p.out.eachOf(parent, p.module.DeclSecurities, func(token metadata.Token) {
		security := p.module.DeclSecurity(token)
		action := cmp.Or(wordAt(securityActions[:], int(security.Action)), decimal(security.Action))
		p.out.bytes(".permissionset "+action+" = ", security.PermissionSet, "")
	})
}

// attributeComment spells the arguments. An enum's size is in the assembly that defines it, so four bytes are
// assumed, and there is no comment unless the value then ends where it should.
func (s *speller) attributeComment(attribute metadata.CustomAttribute) (comment string) {
	const sizeWithoutArguments = 4
	if len(attribute.Value) <= sizeWithoutArguments || len(attribute.Value) > maxCommentedSize {
		return ""
	}
	_ = try(func() {
		r := argumentReader{metadata.NewBlobReader(attribute.Value)}
		r.Uint16()
		var arguments []string
		for _, param := range must(metadata.ParseMethodSig(s.reference(attribute.Constructor).signature)).Params {
			arguments = append(arguments, r.value(&param))
		}
		for range r.Uint16() {
			r.Byte() // whether it is a field or a property
			t := r.encodedType()
			name, _ := r.SerString()
			arguments = append(arguments, identifier(name)+" = "+r.value(t))
		}
		if r.Len() == 0 {
			comment = " // " + strings.Join(arguments, ", ")
		}
	})
	return comment
}

type argumentReader struct {
	metadata.BlobReader
}

func (r *argumentReader) encodedType() *metadata.TypeSig {
	t := &metadata.TypeSig{Element: metadata.ElementType(r.Byte())}
	switch t.Element {
	case metadata.ElementSZArray:
		t.Inner = r.encodedType()
	case metadata.ElementEnum:
		r.SerString()
	}
	return t
}

func (r *argumentReader) value(t *metadata.TypeSig) string {
	switch t.Element {
	case metadata.ElementString, metadata.ElementSystemType, metadata.ElementClass:
		text, ok := r.SerString()
		if !ok {
			return "null"
		} else if t.Element == metadata.ElementString {
			return quoted(text, '"')
		}
		return "typeof(" + quoted(text, '"') + ")"
	case metadata.ElementValueType, metadata.ElementEnum:
		return scalar(metadata.ElementI4, uint64(r.Uint32()))
	case metadata.ElementObject, metadata.ElementBoxed:
		return r.value(r.encodedType())
	case metadata.ElementSZArray:
		length := int32(r.Uint32())
		if length < 0 {
			return "null"
		}
		var elements []string
		for range length {
			elements = append(elements, r.value(t.Inner))
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	if t.Element.FixedSize() == 0 {
		panic(malformed("an attribute's argument has an impossible type"))
	}
	return scalar(t.Element, readBits(&r.BlobReader, t.Element))
}
