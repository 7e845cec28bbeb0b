package ilasm

import (
	"maps"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

func (p *printer) classes() {
	all := p.module.Rows(metadata.TableTypeDef)
	p.each(all, func(token metadata.Token) {
		if p.module.EnclosingType(token).IsNil() && (token != metadata.GlobalType || p.hasContent(token)) {
			p.class(token)
		}
	})
	// What is nested in a broken class, or in a circle, has not been reached.
	p.each(all, func(token metadata.Token) {
		if !p.listedTypes[token] && !p.module.EnclosingType(token).IsNil() {
			p.line(errorMark + "the class that encloses the next one could not be listed")
			p.class(token)
		}
	})
}

func (p *printer) hasContent(token metadata.Token) bool {
	m := p.module
	return m.Fields(token).Len()+m.Methods(token).Len()+m.NestedTypes(token).Len()+m.CustomAttributes(token).Len() > 0
}

func (p *printer) class(token metadata.Token) {
	if p.listedTypes[token] || len(p.indent) > 2*maxNesting {
		panic(malformed("a class is nested twice, or too deeply"))
	}
	p.listedTypes[token] = true
	m := p.module
	def := m.TypeDef(token)
	name := qualified(def.Namespace, def.Name)
	p.gap()
	p.classHeader(token, def, name)
	p.braces(token, " // end of class "+name, func() {
		p.attributes(token)
		p.permissions(token)
		p.genericAttributes(token)
		p.eachOf(token, m.InterfaceImpls, func(impl metadata.Token) {
			p.attributesUnder(impl, func() string { return ".interfaceimpl type " + p.typeName(m.InterfaceImpl(impl).Interface) })
		})
		if layout, ok := m.ClassLayoutOf(token); ok {
			p.line(".pack " + decimal(layout.PackingSize))
			p.line(".size " + decimal(layout.Size))
		}
		p.eachOf(token, m.Fields, p.field)
		p.methods(token)
		p.eachOf(token, m.Properties, p.property)
		p.eachOf(token, m.Events, p.event)
		p.eachOf(token, m.NestedTypes, p.class)
	})
}

func (p *printer) classHeader(token metadata.Token, def metadata.TypeDef, name string) {
	var generics string
	p.guard(token, func() {
		p.enterType(token)
		generics = p.genericParams(token)
	})
	p.line(".class " + keywords(def.Flags, visibilityKeywords) + keywords(def.Flags, typeKeywords) + name + generics)
	if !def.Extends.IsNil() {
		p.guard(token, func() { p.line("    extends " + p.typeName(def.Extends)) })
	}
	var interfaces []string
	p.eachOf(token, p.module.InterfaceImpls, func(impl metadata.Token) {
		interfaces = append(interfaces, p.typeName(p.module.InterfaceImpl(impl).Interface))
	})
	p.column("    implements ", interfaces, "")
}

// column lists items under each other, with commas.
func (p *printer) column(start string, items []string, end string) {
	for i, item := range items {
		isLast := i == len(items)-1
		p.line(start + item + onlyIf(!isLast, ",") + onlyIf(isLast, end))
		start = strings.Repeat(" ", len(start))
	}
}

func (p *printer) genericParams(owner metadata.Token) string {
	var params []string
	for token := range p.module.GenericParams(owner).All() {
		param := p.module.GenericParam(token)
		var constraints []string
		for constraint := range p.module.GenericParamConstraints(token).All() {
			constraints = append(constraints, must(p.spell(p.module.GenericParamConstraint(constraint).Constraint)))
		}
		bounds := onlyIf(constraints != nil, "("+strings.Join(constraints, ", ")+") ")
		params = append(params, keywords(param.Flags, genericKeywords)+bounds+identifier(param.Name))
	}
	return onlyIf(params != nil, "<"+strings.Join(params, ", ")+">")
}

func (p *printer) genericAttributes(owner metadata.Token) {
	m := p.module
	p.eachOf(owner, m.GenericParams, func(param metadata.Token) {
		name := identifier(m.GenericParam(param).Name)
		p.attributesUnder(param, func() string { return ".param type " + name })
		p.eachOf(param, m.GenericParamConstraints, func(constraint metadata.Token) {
			p.attributesUnder(constraint, func() string {
				return ".param constraint " + name + ", " + p.typeName(m.GenericParamConstraint(constraint).Constraint)
			})
		})
	})
}

// overrides returns, for each method that overrides others explicitly, those others.
func (p *printer) overrides(typeDef metadata.Token) map[metadata.Token][]metadata.Token {
	declarations := map[metadata.Token][]metadata.Token{}
	p.eachOf(typeDef, p.module.MethodImpls, func(token metadata.Token) {
		impl := p.module.MethodImpl(token)
		declarations[impl.Body] = append(declarations[impl.Body], impl.Declaration)
	})
	return declarations
}

func (p *printer) methods(typeDef metadata.Token) {
	overrides := p.overrides(typeDef)
	p.eachOf(typeDef, p.module.Methods, func(method metadata.Token) {
		overridden := overrides[method]
		delete(overrides, method)
		p.gap()
		p.method(method, overridden)
	})
	p.enterMethod(0)
	// The remaining bodies are inherited, or given by reference.
	for _, body := range slices.Sorted(maps.Keys(overrides)) {
		for _, declaration := range overrides[body] {
			p.guard(body, func() {
				p.line(".override method " + must(p.spell(declaration)) + " with method " + must(p.spell(body)))
			})
		}
	}
}
