// Package importer turns IL into IR, for every tier.
//
// It runs each reachable block of IL once, on a stack of IR values. A branch whose condition folds has only one
// successor, so dead code is never looked at, and need not even load: CoreLib is written on that assumption.
//
// Arguments and IL locals become [ir.Local] memory. What is on the stack where paths meet becomes phis. A finally block
// is usually imported once for exceptions and once for each place that a leave goes to, so no IR has to remember where to go on.
//
// The package also writes the bodies that have no IL: intrinsics, the methods of arrays and delegates, calls into Go,
// and each kind of [Thunk].
//
// # Structs
//
// A struct of up to four scalars travels as those. Another of up to 32 bytes travels as its words. A larger one is passed
// as a copy in memory, and returned through an address that comes after all arguments.
//
// # Errors
//
// Like package types, it panics with a [*types.Error] when IL is invalid or something that it names cannot be loaded.
package importer

import (
	"strings"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Env is what the importer asks of a runtime.
type Env interface {
	// Body returns a method's IL, which may be the runtime's replacement. It is nil if a Go function stands for it.
	Body(m *types.Method) *types.Body
	// Linker returns a method that turns a native function pointer into the address to call with a signature.
	Linker(home *types.Assembly, sig *types.Signature) *types.Method
}

// Facts is what is true of one running program. Code that relies on them cannot be stored.
type Facts interface {
	// IsInitialized reports whether a type's initializer has finished.
	IsInitialized(t *types.Type) bool
	// StaticBytes returns the storage of a static field whose type is initialized.
	StaticBytes(f *types.Field) []byte
	// StaticClass returns the type of the object in a static field whose type is initialized, or nil.
	StaticClass(f *types.Field) *types.Type
	// ProfileOf returns nil for a method that has no quick code.
	ProfileOf(m *types.Method) Profile
}

// Options says what the IR is for.
type Options struct {
	// Optimize prepares for the optimizer, which may ask for inlining.
	Optimize bool
	// Count makes the code count its calls and loops, and fill a profile.
	Count bool
	// Resume asks for code that adopts a frame at the loop that starts at the IL offset ResumeAt.
	Resume   bool
	ResumeAt int
	// Facts may be nil.
	Facts Facts
	// IsUserCode, if not nil, asks for the guards of the checker. It tells the user's methods from the class library's.
	IsUserCode func(*types.Method) bool
}

// Importer imports the methods of one universe, one at a time.
type Importer struct {
	Options
	env  Env
	u    *types.Universe
	core *types.Core
	f    *ir.Func

	shapes  map[*types.Type]*shape
	callees map[*types.Method]*callee
}

// New returns an importer.
func New(u *types.Universe, env Env) *Importer {
	return &Importer{env: env, u: u, core: &u.Core, shapes: map[*types.Type]*shape{}, callees: map[*types.Method]*callee{}}
}

// Import returns the IR of a call target: a [*types.Method] or a [Thunk].
func (im *Importer) Import(arena *ir.Arena, target ir.Entity, options Options) *ir.Func {
	im.Options = options
	origin := &ir.Origin{Method: target}
	if thunk, ok := target.(calltarget.Thunk); ok {
		im.f = arena.NewFunc(origin, nil)
		im.newTranslator(thunk.Method, origin).writeThunk(thunk.Kind)
		return im.f
	}
	method := target.(*types.Method)
	checkRunnable(method)
	im.f = arena.NewFunc(origin, im.callee(method).call.Signature)
	// Programs expect a collection that they ask for to free what their earlier calls dropped.
	im.f.ClearsFrame = method.Owner().Is("System", "GC") && strings.Contains(method.Name(), "Collect")
	im.retrying(func() *translator { return im.newTranslator(method, origin) })
	return im.f
}

// retrying translates a method. It starts again if a value where paths meet turns out wider than it first seemed, or if
// the copies of its finally blocks grow too many.
func (im *Importer) retrying(start func() *translator) *translator {
	blocks, locals := len(im.f.Blocks), len(im.f.Locals)
	for learnt := (lessons{}); ; {
		t := start()
		t.lessons = learnt
		t.translate()
		if !t.mustRetry {
			return t
		}
		learnt = t.lessons
		im.f.Blocks = im.f.Blocks[:blocks]
		im.f.Locals = im.f.Locals[:locals]
		if t.site == nil {
			im.f.Handlers = nil
		}
	}
}

func checkRunnable(m *types.Method) {
	if m.IsAbstract() || m.IsOpen() {
		panic(&types.Error{Kind: types.BadImage, Message: "Bad IL format: " + m.String() + " is abstract or open, and cannot run."})
	}
	m.Owner().Load()
}
