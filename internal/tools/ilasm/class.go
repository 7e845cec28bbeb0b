package ilasm

import (
	"maps"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

func (p *printer) classes() {
	all := p.module.Rows(metadata.TableTypeDef)
	p.out.each(all, func(token metadata.Token) {
		if p.module.EnclosingType(token).IsNil() && (token != metadata.GlobalType || p.hasContent(token)) {
			p.class(token)
		}
	})
	// What is nested in a broken class, or in a circle, has not been reached.
	p.out.each(all, func(token metadata.Token) {
		if !p.listedTypes[token] && !p.module.EnclosingType(token).IsNil() {
			p.out.line(errorMark + "the class that encloses the next one could not be listed")
			p.class(token)
		}
	})
}

func (p *printer) hasContent(token metadata.Token) bool {
	m := p.module
	return m.Fields(token).Len()+m.Methods(token).Len()+m.NestedTypes(token).Len()+m.CustomAttributes(token).Len() > 0
}

func (p *printer) class(token metadata.Token) {
	if p.listedTypes[token] || len(p.out.indent) > 2*maxNesting {
		panic(malformed("a class is nested twice, or too deeply"))
	}
	p.listedTypes[token] = true
	m := p.module
	def := m.TypeDef(token)
	name := qualified(def.Namespace, def.Name)
	p.out.gap()
	p.classHeader(token, def, name)
	p.out.braces(token, " // end of class "+name, func() {
		p.attributes(token)
		p.permissions(token)
		p.genericAttributes(token)
		p.out.eachOf(token, m.InterfaceImpls, func(impl metadata.Token) {
			p.attributesUnder(impl, func() string { return ".interfaceimpl type " + p.speller.typeName(m.InterfaceImpl(impl).Interface) })
		})
		if layout, ok := m.ClassLayoutOf(token); ok {
			p.out.line(".pack " + decimal(layout.PackingSize))
			p.out.line(".size " + decimal(layout.Size))
		}
		p.out.eachOf(token, m.Fields, p.field)
		p.methods(token)
		p.out.eachOf(token, m.Properties, p.property)
		p.out.eachOf(token, m.Events, p.event)
		p.out.eachOf(token, m.NestedTypes, p.class)
	})
}

func (p *printer) classHeader(token metadata.Token, def metadata.TypeDef, name string) {
	var generics string
	p.out.guard(token, func() {
		p.speller.enterType(token)
		generics = p.speller.genericParams(token)
	})
	p.out.line(".class " + keywords(def.Flags, visibilityKeywords) + keywords(def.Flags, typeKeywords) + name + generics)
	if !def.Extends.IsNil() {
		p.out.guard(token, func() { p.out.line("    extends " + p.speller.typeName(def.Extends)) })
	}
	var interfaces []string
	p.out.eachOf(token, p.module.InterfaceImpls, func(impl metadata.Token) {
		interfaces = append(interfaces, p.speller.typeName(p.module.InterfaceImpl(impl).Interface))
	})
	p.out.column("    implements ", interfaces, "")
}

func (s *speller) genericParams(owner metadata.Token) string {
	var params []string
	for token := range s.module.GenericParams(owner).All() {
		param := s.module.GenericParam(token)
		var constraints []string
		for constraint := range s.module.GenericParamConstraints(token).All() {
			constraints = append(constraints, must(s.spell(s.module.GenericParamConstraint(constraint).Constraint)))
		}
		bounds := onlyIf(constraints != nil, "("+strings.Join(constraints, ", ")+") ")
		params = append(params, keywords(param.Flags, genericKeywords)+bounds+identifier(param.Name))
	}
	return onlyIf(params != nil, "<"+strings.Join(params, ", ")+">")
}

func (p *printer) genericAttributes(owner metadata.Token) {
	m := p.module
	p.out.eachOf(owner, m.GenericParams, func(param metadata.Token) {
		name := identifier(m.GenericParam(param).Name)
		p.attributesUnder(param, func() string { return ".param type " + name })
		p.out.eachOf(param, m.GenericParamConstraints, func(constraint metadata.Token) {
			p.attributesUnder(constraint, func() string {
				return ".param constraint " + name + ", " + p.speller.typeName(m.GenericParamConstraint(constraint).Constraint)
			})
		})
	})
}

// overrides returns, for each method that overrides others explicitly, those others.
func (p *printer) overrides(typeDef metadata.Token) map[metadata.Token][]metadata.Token {
	declarations := map[metadata.Token][]metadata.Token{}
	p.out.eachOf(typeDef, p.module.MethodImpls, func(token metadata.Token) {
		impl := p.module.MethodImpl(token)
		declarations[impl.Body] = append(declarations[impl.Body], impl.Declaration)
	})
	return declarations
}

func (p *printer) methods(typeDef metadata.Token) {
	overrides := p.overrides(typeDef)
	p.out.eachOf(typeDef, p.module.Methods, func(method metadata.Token) {
		overridden := overrides[method]
		delete(overrides, method)
		p.out.gap()
		p.method(method, overridden)
	})
	p.speller.enterMethod(0)
	// The remaining bodies are inherited, or given by reference.
	for _, body := range slices.Sorted(maps.Keys(overrides)) {
		for _, declaration := range overrides[body] {
			p.out.guard(body, func() {
				p.out.line(".override method " + must(p.speller.spell(declaration)) + " with method " + must(p.speller.spell(body)))
			})
		}
	}
}
