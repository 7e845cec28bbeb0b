package ilasm

import (
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

func (p *printer) field(token metadata.Token) {
	field := p.module.Field(token)
	fieldType := must(metadata.ParseFieldSig(field.Signature))
	text := ".field "
	if offset, ok := p.module.FieldOffset(token); ok {
		text += "[" + decimal(offset) + "] "
	}
	text += keywords(field.Flags, accessKeywords) + keywords(field.Flags, fieldKeywords)
	if marshalling := p.speller.marshalling(token); marshalling != "" {
		text += marshalling + " "
	}
	text += p.speller.typeText(&fieldType, inScope) + " " + identifier(field.Name)
	rva, hasData := p.module.FieldRVA(token)
	if hasData {
		text += " at " + dataLabel(rva)
	}
	p.out.line(text + p.speller.initializer(token))
	p.indentedAttributes(token)
	if hasData && !p.listedData[rva] {
		p.listedData[rva] = true
		p.data(rva, fieldType.Unmodified())
	}
}

func dataLabel(rva metadata.RVA) string { return "I_" + hexDigits(uint64(rva), 8) }

func (p *printer) data(rva metadata.RVA, t *metadata.TypeSig) {
	size := t.Element.FixedSize()
	if t.Element == metadata.ElementValueType && t.Token.Table() == metadata.TableTypeDef {
		layout, _ := p.module.ClassLayoutOf(t.Token)
		size = int(layout.Size)
	}
	if size == 0 {
		p.out.line("// " + dataLabel(rva) + " is not shown, as its type does not state a size")
		return
	}
	r := metadata.NewBlobReader(must(p.module.DataAt(rva)))
	p.out.bytes(".data cil "+dataLabel(rva)+" = bytearray ", r.Bytes(size), "")
}

func (p *printer) property(token metadata.Token) {
	property := p.module.Property(token)
	sig := must(metadata.ParseMethodSig(property.Signature))
	declaration := string(p.speller.appendSignature(nil, &sig, " "+identifier(property.Name), inScope, 0))
	p.out.gap()
	p.out.line(".property " + keywords(property.Flags, propertyKeywords) + declaration + p.speller.initializer(token))
	p.accessors(token)
}

func (p *printer) event(token metadata.Token) {
	event := p.module.Event(token)
	text := ".event " + keywords(event.Flags, propertyKeywords)
	if !event.Type.IsNil() {
		text += p.speller.typeName(event.Type) + " "
	}
	p.out.gap()
	p.out.line(text + identifier(event.Name))
	p.accessors(token)
}

func (p *printer) accessors(association metadata.Token) {
	p.out.braces(association, "", func() {
		p.attributes(association)
		p.out.eachOf(association, p.module.Accessors, func(token metadata.Token) {
			accessor := p.module.MethodSemantics(token)
			p.out.line(keywords(accessor.Semantics, accessorKeywords) + must(p.speller.spell(accessor.Method)))
		})
	})
}

func (p *printer) method(token metadata.Token, overridden []metadata.Token) {
	def := p.module.MethodDef(token)
	p.speller.enterMethod(token)
	sig := must(metadata.ParseMethodSig(def.Signature))
	params, argumentNames := p.speller.parameters(token, &sig)
	name := identifier(def.Name)
	comment := " // end of method " + identifier(p.module.Name(p.module.Owner(token))) + "::" + name
	p.out.line(".method " + keywords(def.Flags, accessKeywords) + keywords(def.Flags, methodKeywords) + p.speller.nativeImport(token) +
		keywords(uint16(sig.Convention), conventionKeywords) + params[0] + " " + name + p.speller.genericParams(token) +
		"(" + strings.Join(params[1:], ", ") + ") " + strings.TrimSpace(keywords(def.ImplFlags, implKeywords)))
	p.out.braces(token, comment, func() {
		if token == p.module.EntryPoint() {
			p.out.line(".entrypoint")
		}
		p.attributes(token)
		p.permissions(token)
		p.genericAttributes(token)
		p.out.eachOf(token, p.module.Params, p.paramDirective)
		for _, declaration := range overridden {
			p.out.guard(declaration, func() { p.out.line(".override method " + must(p.speller.spell(declaration))) })
		}
		if body, ok := readBody(p.module, token); ok {
			p.out.line(".maxstack " + decimal(body.MaxStack))
			p.bodies.body(token, &body, argumentNames)
		}
	})
}

// parameters declares the result and then each parameter. It also returns the names by which ldarg knows them.
func (s *speller) parameters(method metadata.Token, sig *metadata.MethodSig) (declarations, argumentNames []string) {
	declarations = make([]string, 1+len(sig.Params))
	declarations[0] = s.typeText(&sig.Result, inScope)
	for i := range sig.Params {
		declarations[1+i] = s.typeText(&sig.Params[i], inScope)
	}
	names := make([]string, len(declarations))
	isDeclared := make([]bool, len(declarations))
	for token := range s.module.Params(method).All() {
		param := s.module.Param(token)
		i := param.Sequence
		if i >= len(declarations) || isDeclared[i] {
			continue
		}
		isDeclared[i] = true
		if marshalling := s.marshalling(token); marshalling != "" {
			declarations[i] += " " + marshalling
		}
		if i > 0 && param.Name != "" {
			names[i] = identifier(param.Name)
			declarations[i] += " " + names[i]
		}
		declarations[i] = keywords(param.Flags, paramKeywords) + declarations[i]
	}
	if hasImplicitThis(sig) {
		return declarations, names
	}
	return declarations, names[1:]
}

func hasImplicitThis(sig *metadata.MethodSig) bool {
	return sig.Convention.Has(metadata.ConventionHasThis) && !sig.Convention.Has(metadata.ConventionExplicitThis)
}

func (p *printer) paramDirective(token metadata.Token) {
	if value := p.speller.initializer(token); value != "" || p.module.CustomAttributes(token).Len() > 0 {
		p.out.line(".param [" + decimal(p.module.Param(token).Sequence) + "]" + value)
		p.indentedAttributes(token)
	}
}

func (s *speller) nativeImport(method metadata.Token) string {
	native, ok := s.module.ImplMapOf(method)
	if !ok {
		return onlyIf(s.module.MethodFlags(method).Has(metadata.MethodPInvoke), "pinvokeimpl() ")
	}
	text := quoted(s.module.ModuleRef(native.Scope), '"') + " as " + quoted(native.ImportName, '"') + " "
	return "pinvokeimpl(" + strings.TrimSpace(text+keywords(native.Flags, pinvokeKeywords)) + ") "
}
