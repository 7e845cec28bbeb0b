// Package ilasm lists an assembly in ILAsm's syntax.
//
// It reads one module's metadata and loads no types, so it needs none of the assembly's references. Whatever is
// malformed becomes an "// error:" comment, and the listing goes on.
package ilasm

import (
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/tools/listing"
)

// Options says what to add to a listing.
type Options struct {
	// Stack adds what is on the stack after each instruction, and Explain a sentence on what the instruction does.
	Stack, Explain bool
	// Sources, if not nil, gives each line its place in the source. Quote adds the source's lines too.
	Sources *sourcemap.Map
	Quote   bool
}

// Assembly gives a function the whole listing, a part at a time. It stops at that function's first error.
func Assembly(module *metadata.Module, options Options, emit func(listing.Listing) error) error {
	p := newPrinter(module, options)
	p.emit = emit
	p.manifest()
	p.classes()
	p.flush()
	return p.emitErr
}

// Method lists a MethodDef.
func Method(module *metadata.Module, method metadata.Token, options Options) listing.Listing {
	p := newPrinter(module, options)
	var overridden []metadata.Token
	p.guard(method, func() {
		owner := module.Owner(method)
		p.enterType(owner)
		overridden = p.overrides(owner)[method]
	})
	p.guard(method, func() { p.method(method, overridden) })
	return p.lines
}

// Shape lists a method's locals, instructions and handlers without its own name, so that two can be compared.
func Shape(module *metadata.Module, method metadata.Token) listing.Listing {
	p := newPrinter(module, Options{})
	p.unnamed = method
	err := try(func() {
		if body, ok := p.readBody(method); ok {
			p.body(method, &body, nil)
		}
	})
	if err != nil {
		p.line(errorMark + err.Error())
	}
	return p.lines
}
