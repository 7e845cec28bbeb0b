package importer

import (
	"strings"

	"github.com/vitro/vitro/internal/compiler/importer/intrinsic"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Env is what the importer asks of a runtime.
type Env interface {
	// Body returns a method's IL, which may be the runtime's replacement. It is nil if a Go function stands for it.
	Body(m *types.Method) *types.Body
	// Linker returns a method that turns a native function pointer into the address to call with a signature.
	Linker(home *types.Assembly, sig *types.Signature) *types.Method
}

// Facts is what is true of one running program. Code is stored with the answers that it got, and a later run uses it only if it gives
// the same. So all that differs between runs must reach the compiler through here or [Env], and an importer must not cache it.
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
	// Resume asks for code that takes over a frame at the loop that starts at the IL offset ResumeAt.
	Resume   bool
	ResumeAt int
	// LeavesNewLoops makes such code give the frame to quick code at a loop that has no profile.
	LeavesNewLoops bool
	// Facts may be nil.
	Facts Facts
	// IsUserCode, if not nil, asks for the guards of the checker. It tells the user's methods from the class library's.
	IsUserCode func(*types.Method) bool
	// Stops, if there are any, asks for the debug tier. It lists IL offsets in ascending order; see stops.go.
	Stops []int
	// IsDebugged, if not nil, tells the methods that a debugger must see called.
	IsDebugged func(*types.Method) bool
}

// Importer imports the methods of one universe, one at a time.
type Importer struct {
	env  Env
	u    *types.Universe
	core *types.Core
	// options and f are those of the last Import, which inlining goes on with.
	options Options
	f       *ir.Func

	shapes  irgen.Shapes
	callees map[*types.Method]*callee
	scratch scratch

	summaries map[ir.Entity]summarized
	// studied is the summary that is being made, or nil. Its IR lies in studyArena.
	studied    *summarized
	studyArena ir.Arena
}

// New returns an importer.
func New(u *types.Universe, env Env) *Importer {
	return &Importer{env: env, u: u, core: &u.Core, callees: map[*types.Method]*callee{}, summaries: map[ir.Entity]summarized{}}
}

// Import returns the IR of a call target: a [*types.Method] or a [calltarget.Thunk].
func (im *Importer) Import(arena *ir.Arena, target ir.Entity, options Options) *ir.Func {
	im.limitCallees()
	return im.importFunction(arena, target, options)
}

func (im *Importer) importFunction(arena *ir.Arena, target ir.Entity, options Options) *ir.Func {
	im.options = options
	origin := &ir.Origin{Method: target}
	if thunk, ok := target.(calltarget.Thunk); ok {
		im.f = arena.NewFunc(origin, nil)
		im.newTranslator(thunk.Method, origin, nil).writeThunk(thunk.Kind)
		return im.f
	}
	method := target.(*types.Method)
	checkRunnable(method)
	im.f = arena.NewFunc(origin, im.callee(method).Call.Signature)
	// Programs expect a collection that they ask for to free what their earlier calls dropped.
	im.f.ClearsFrame = method.Owner().Is(contract.GC) && strings.Contains(method.Name(), "Collect")
	// .NET never optimizes a debug build, so one may count on a variable, such as a timer in Main, to outlive a long loop.
	im.f.KeepsDeadValues = im.options.Resume && method.Assembly().IsDebugBuild()
	im.translate(method, origin, nil)
	if options.Resume && !options.Optimize {
		im.f.Prune()
	}
	return im.f
}

// limitCallees starts afresh when the importer knows many methods, most of which it will not meet again.
func (im *Importer) limitCallees() {
	const most = 400
	if len(im.callees) > most {
		clear(im.callees)
		im.shapes.Forget()
	}
	if len(im.summaries) > most {
		clear(im.summaries)
	}
}

// A plan holds the choices that one attempt at a method may find to be wrong. The next attempt then starts from them.
type plan struct {
	// widened gives the types of the phis that are wider than the first value to reach them.
	widened map[stackSlot]ir.Type
	// sharesFinallies says that each finally block is imported only once.
	sharesFinallies bool
	// isRevised says that the current attempt has changed the plan, and must be abandoned.
	isRevised bool
}

// translate imports a method, in place of a call if that is not nil. It starts again whenever the plan is revised.
func (im *Importer) translate(m *types.Method, origin *ir.Origin, call *ir.Value) *translator {
	blocks, locals := len(im.f.Blocks), len(im.f.Locals)
	var last plan
	for {
		t := im.newTranslator(m, origin, call)
		t.plan = last
		t.translate()
		if !t.plan.isRevised {
			return t
		}
		last = t.plan
		last.isRevised = false
		im.f.Blocks = im.f.Blocks[:blocks]
		im.f.Locals = im.f.Locals[:locals]
		if call == nil {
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

// A callee is what the importer remembers of a method.
type callee struct {
	irgen.Prototype
	intrinsic intrinsic.Expansion // or nil
	// isSupplied says that it is a method of an array or a delegate, whose code the runtime supplies.
	isSupplied bool
	summary    *ir.Callee // nil until the optimizer needs it
}

// isExpanded reports whether a call may become something other than the method's IL.
func (c *callee) isExpanded() bool { return c.isSupplied || c.intrinsic != nil }

func (im *Importer) callee(m *types.Method) *callee {
	if c := im.callees[m]; c != nil {
		return c
	}
	c := &callee{Prototype: im.shapes.Prototype(m.AllParams(), m.Signature().Return)}
	owner := m.Owner()
	c.isSupplied = owner.IsArray() && !m.IsConstructor() || m.ImplFlags().CodeType() == metadata.ImplRuntime && owner.IsDelegate()
	if !c.isSupplied {
		c.intrinsic = intrinsic.Find(m)
	}
	im.callees[m] = c
	return c
}
