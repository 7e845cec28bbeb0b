package ilasm

import (
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

func (p *printer) manifest() {
	m := p.module
	p.out.each(m.Rows(metadata.TableModuleRef), func(token metadata.Token) {
		p.out.line(".module extern " + identifier(m.ModuleRef(token)))
	})
	p.out.each(m.Rows(metadata.TableAssemblyRef), func(token metadata.Token) { p.assembly(token, m.AssemblyRef(token)) })
	p.out.guard(metadata.AssemblyToken, func() {
		if name, ok := m.Assembly(); ok {
			p.assembly(metadata.AssemblyToken, name)
		}
	})
	p.out.each(m.Rows(metadata.TableFile), p.file)
	p.out.each(m.Rows(metadata.TableExportedType), p.exportedType)
	p.out.each(m.Rows(metadata.TableManifestResource), p.resource)
	p.out.guard(metadata.ModuleToken, func() {
		module := m.ModuleDef()
		p.out.gap()
		p.out.line(".module " + identifier(module.Name) + " // MVID " + module.MVID.String())
		p.attributes(metadata.ModuleToken)
		p.out.line(".corflags 0x" + hexDigits(uint64(m.Header().Flags), 8))
	})
}

// assembly lists this assembly, or a reference to another.
func (p *printer) assembly(token metadata.Token, name metadata.AssemblyName) {
	isExtern := token != metadata.AssemblyToken
	p.out.gap()
	p.out.line(".assembly " + onlyIf(isExtern, "extern ") + keywords(name.Flags, assemblyKeywords) + identifier(name.Name))
	p.out.braces(token, "", func() {
		p.attributes(token)
		if len(name.PublicKey) > 0 {
			p.out.bytes(".publickey"+onlyIf(isExtern && !name.Flags.Has(metadata.AssemblyHasPublicKey), "token")+" = ", name.PublicKey, "")
		}
		if !isExtern {
			p.permissions(token)
			p.out.line(".hash algorithm 0x" + hexDigits(uint64(p.module.HashAlgorithm()), 8))
		}
		if name.Culture != "" {
			p.out.line(".locale " + quoted(name.Culture, '"'))
		}
		v := name.Version
		p.out.line(".ver " + strings.Join([]string{decimal(v[0]), decimal(v[1]), decimal(v[2]), decimal(v[3])}, ":"))
	})
}

func (p *printer) file(token metadata.Token) {
	file := p.module.File(token)
	p.out.gap()
	p.out.bytes(".file "+onlyIf(file.Flags&1 != 0, "nometadata ")+identifier(file.Name)+" .hash = ", file.Hash, "")
	p.attributes(token)
}

func (p *printer) exportedType(token metadata.Token) {
	exported := p.module.ExportedType(token)
	flags := onlyIf(exported.Flags.Has(metadata.TypeForwarder), "forwarder ")
	if exported.Flags.Visibility() != metadata.TypeNotPublic {
		flags += keywords(exported.Flags, visibilityKeywords)
	}
	p.out.gap()
	p.out.line(".class extern " + flags + qualified(exported.Namespace, exported.Name))
	p.out.braces(token, "", func() {
		p.attributes(token)
		p.out.line(p.speller.implementation(exported.Implementation))
	})
}

// implementation says where an exported type or a resource is.
func (s *speller) implementation(token metadata.Token) string {
	switch token.Table() {
	case metadata.TableAssemblyRef:
		return ".assembly extern " + identifier(s.module.AssemblyRef(token).Name)
	case metadata.TableFile:
		return ".file " + identifier(s.module.File(token).Name)
	}
	path := ""
	for range maxNesting {
		enclosing := s.module.ExportedType(token)
		path = qualified(enclosing.Namespace, enclosing.Name) + path
		token = enclosing.Implementation
		if token.Table() != metadata.TableExportedType {
			return ".class extern " + path
		}
		path = "/" + path
	}
	panic(malformed("an exported type is nested too deeply, or in itself"))
}

func (p *printer) resource(token metadata.Token) {
	resource := p.module.ManifestResource(token)
	p.out.gap()
	p.out.line(".mresource " + keywords(resource.Flags, resourceKeywords) + identifier(resource.Name))
	p.out.braces(token, "", func() {
		p.attributes(token)
		if where := resource.Implementation; !where.IsNil() {
			p.out.line(p.speller.implementation(where) + onlyIf(where.Table() == metadata.TableFile, " at "+decimal(resource.Offset)))
		} else if data, err := p.module.ResourceData(resource); err != nil {
			p.out.line(errorMark + err.Error())
		} else {
			p.out.line("// " + decimal(len(data)) + " bytes")
		}
	})
}
