// Package ilasm lists an assembly in ILAsm's syntax.
//
// It reads one module's metadata and loads no types, so it needs none of the assembly's references. Whatever is
// malformed becomes an "// error:" comment, and the listing goes on.
//
// A printer lists declarations (manifest.go, class.go, member.go, attribute.go), and a bodyPrinter the code of methods
// (body.go, handler.go). Both write to a writer, and ask a speller for the names of types and members (speller.go,
// reference.go). A tracer works out the stack after each instruction (stack.go, result.go, stacktype.go).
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

// A printer lists the declarations of one module.
type printer struct {
	module  *metadata.Module
	out     *writer
	speller *speller
	bodies  *bodyPrinter

	listedTypes map[metadata.Token]bool
	listedData  map[metadata.RVA]bool
}

func newPrinter(module *metadata.Module, options Options) *printer {
	out := &writer{module: module}
	names := newSpeller(module)
	types := &slotTypes{module: module, speller: names}
	return &printer{
		module:      module,
		out:         out,
		speller:     names,
		bodies:      &bodyPrinter{module: module, out: out, speller: names, options: options, types: types},
		listedTypes: map[metadata.Token]bool{},
		listedData:  map[metadata.RVA]bool{},
	}
}

// Assembly gives a function the whole listing, a part at a time. It stops at that function's first error.
func Assembly(module *metadata.Module, options Options, emit func(listing.Listing) error) error {
	p := newPrinter(module, options)
	p.out.emit = emit
	p.manifest()
	p.classes()
	p.out.flush()
	return p.out.emitErr
}

// Method lists a MethodDef.
func Method(module *metadata.Module, method metadata.Token, options Options) listing.Listing {
	p := newPrinter(module, options)
	var overridden []metadata.Token
	p.out.guard(method, func() {
		owner := module.Owner(method)
		p.speller.enterType(owner)
		overridden = p.overrides(owner)[method]
	})
	p.out.guard(method, func() { p.method(method, overridden) })
	return p.out.lines
}

// Shape lists a method's locals, instructions and handlers without its own name, so that two can be compared.
func Shape(module *metadata.Module, method metadata.Token) listing.Listing {
	p := newPrinter(module, Options{})
	p.speller.unnamed = method
	err := try(func() {
		if body, ok := readBody(module, method); ok {
			p.bodies.body(method, &body, nil)
		}
	})
	if err != nil {
		p.out.line(errorMark + err.Error())
	}
	return p.out.lines
}

func try(read func()) (err error) {
	defer metadata.Recover(&err)
	read()
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func malformed(reason string) error { return &metadata.FormatError{Reason: reason} }

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
