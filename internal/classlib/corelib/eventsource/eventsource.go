// Package eventsource puts off the set-up of the class library's own event sources until something asks for them.
//
// Setting up its first EventSource would double the methods that a small program runs, and nearly every program touches one of the
// class library's. Those are private, so a program can reach them only through the list of sources, and until then they only say
// that they are not enabled. So their base constructor is put off until something asks for that list. For this, Go functions take
// the place of the IL of that constructor and of the two ways to the list.
package eventsource

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// builtInSources are the static fields that hold the sources which .NET makes before Main. Those come first in the list.
var builtInSources = [...]contract.Field{contract.NativeRuntimeEventSourceLog, contract.RuntimeEventSourceLog}

// Sources holds one runtime's postponed sources. The zero value is ready.
type Sources struct {
	mu        sync.Mutex
	postponed []postponedSource
	// isAsked says that the list has been asked for, isComplete that nothing is put off any more, and hasMetrics that a listener exists.
	isAsked, isComplete, hasMetrics bool
}

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	types   *types.Universe
	sources *Sources
}

func (s *Sources) on(t *vm.Thread) call { return call{t, &t.Objects, t.Types, s} }

type guid [16]byte

// sourceArguments are those of the base constructor. Without an identity, the name and the id come from the class.
type sourceArguments struct {
	source, name, traits vm.Object
	id                   guid
	settings             int32
	hasIdentity          bool
}

// A postponedSource holds the objects of its arguments in handles.
type postponedSource struct {
	sourceArguments
	sourceHandle, nameHandle, traitsHandle gc.Handle
}

// replacementFor returns the Go function that takes the place of the IL of a method of CoreLib, if one does.
// All other constructors of EventSource call one of the two here.
func replacementFor(m *types.Method) (f binding.Function[call], ok bool) {
	switch {
	case m.Is(contract.ReplacedEventListenersLock):
		return binding.Func0(call.sourceList), true
	case m.Is(contract.ReplacedEnsurePreregisteredSources):
		return binding.Proc0(call.prepareForListener), true
	case m.Is(contract.ReplacedNewEventSource):
		return binding.Proc3(func(c call, source vm.Object, settings int32, traits vm.Object) {
			c.constructSource(sourceArguments{source: source, settings: settings, traits: traits})
		}), true
	case m.Is(contract.ReplacedNewNamedEventSource):
		return binding.Proc5(func(c call, source vm.Object, id guid, name vm.Object, settings int32, traits vm.Object) {
			c.constructSource(sourceArguments{source, name, traits, id, settings, true})
		}), true
	}
	return f, false
}

// Replacement returns the function that runs in place of a method's IL, or nil.
func (s *Sources) Replacement(m *types.Method) vm.Native {
	if !m.Assembly().IsCoreLib() {
		return nil
	}
	f, ok := replacementFor(m)
	if !ok {
		return nil
	}
	return binding.Bind(m, f, s.on)
}

func (c call) constructSource(args sourceArguments) {
	isPostponed := c.isPrivateToClassLibrary(c.thread.Handles.TypeOf(args.source)) && c.postpone(args)
	if !isPostponed {
		c.initializeSource(args)
	}
}

// isPrivateToClassLibrary leaves out EventSource itself, which a program can construct with a name.
func (c call) isPrivateToClassLibrary(class *types.Type) bool {
	folderOf := func(a *types.Assembly) string { return filepath.Dir(a.Module().Path()) }
	a := class.Assembly()
	if a.IsCoreLib() {
		return !class.Is(contract.EventSource)
	}
	isLibrary := strings.HasPrefix(a.Name().Name, "System.") && folderOf(a) == folderOf(c.types.Core.Object.Assembly())
	return isLibrary && !class.Context().IsCollectible()
}

// postpone reports whether it is still time to.
func (c call) postpone(args sourceArguments) bool {
	hold := func(o vm.Object) gc.Handle { return c.objects.NewHandle(gc.StrongHandle, o) }
	p := postponedSource{args, hold(args.source), hold(args.name), hold(args.traits)}
	s := c.sources
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isComplete {
		c.resume(p)
		return false
	}
	s.postponed = append(s.postponed, p)
	return true
}

// resume returns the arguments with their objects pinned, and frees the handles.
func (c call) resume(p postponedSource) sourceArguments {
	take := func(h gc.Handle) vm.Object {
		defer c.thread.Runtime.Heap.Handles.Free(h)
		return c.objects.Pin(vm.Object(h.Target()))
	}
	p.source = take(p.sourceHandle)
	p.name = take(p.nameHandle)
	p.traits = take(p.traitsHandle)
	return p.sourceArguments
}

func (c call) askSourceClass(getter contract.Method) bool {
	return byte(c.thread.CallCore(getter)) != 0
}

// initializeSource does the work of the base constructor.
func (c call) initializeSource(args sourceArguments) {
	if !c.askSourceClass(contract.EventSourceGetIsSupported) {
		return
	}
	table := c.thread.Construct(c.types.CoreMethod(contract.NewTraceLoggingEventHandleTable))
	c.objects.Store(c.objects.Field(args.source, contract.EventSourceEventHandleTable), table)
	settings := c.thread.CallCore(contract.EventSourceValidateSettings, mem.Word(args.settings))
	mem.Store(c.objects.Field(args.source, contract.EventSourceConfig), int32(settings))
	if !args.hasIdentity {
		class := c.thread.CallCore(contract.ObjectGetType, args.source.Word())
		getGuid := c.types.CoreMethod(contract.EventSourceGetGuid)
		frame := c.thread.NewFrame(getGuid)
		frame.StoreAddr(class.Addr())
		c.thread.CallFrame(getGuid, frame)
		args.id = mem.Load[guid](frame)
		args.name = vm.Object(c.thread.CallCore(contract.EventSourceGetName, class))
	}
	type parameters struct {
		source       vm.Object
		id           guid
		name, traits vm.Object
	}
	initialize := c.types.CoreMethod(contract.EventSourceInitialize)
	frame := c.thread.NewFrame(initialize)
	mem.Store(frame, parameters{args.source, args.id, args.name, args.traits})
	c.thread.CallFrame(initialize, frame)
}

// sourceList returns the list of sources, which is also the lock of all listeners. The first call fills it, and holds that lock.
func (c call) sourceList() vm.Object {
	list := c.makeSourceList()
	s := c.sources
	s.mu.Lock()
	isComplete := s.isComplete
	s.mu.Unlock()
	if isComplete || c.thread.Runtime.Monitors.IsHeld(c.thread, list) {
		return list
	}
	// These come before the lock, for which a thread that is initializing one of the classes could otherwise be waiting.
	first := c.makeBuiltInSources()
	c.thread.Runtime.Monitors.Enter(c.thread, list, vm.Forever, vm.Uninterruptible)
	defer c.thread.Runtime.Monitors.Leave(c.thread, list)
	for {
		next, ok := c.nextPostponed(first)
		if !ok {
			return list
		}
		c.initializeSource(next)
	}
}

func (c call) makeSourceList() vm.Object {
	field := c.types.CoreField(contract.EventListenerEventSources)
	cell := c.thread.Runtime.Statics.Cell(field)
	if cell.LoadAddr() == 0 {
		list := c.thread.Construct(field.Type().DefaultConstructor())
		c.sources.mu.Lock()
		defer c.sources.mu.Unlock()
		if cell.LoadAddr() == 0 {
			c.objects.Store(cell, list)
		}
		c.sources.isAsked = true
	}
	return c.objects.Load(cell)
}

func (c call) makeBuiltInSources() (sources []vm.Object) {
	for _, builtIn := range builtInSources {
		field := c.types.CoreField(builtIn)
		c.thread.Runtime.Initializers.Run(c.thread, field.Owner())
		sources = append(sources, c.objects.Load(c.thread.Runtime.Statics.Cell(field)))
	}
	return sources
}

// nextPostponed takes some sources first, and the rest in the order in which they were made. After the last, nothing is put off.
func (c call) nextPostponed(first []vm.Object) (args sourceArguments, ok bool) {
	s := c.sources
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.postponed) == 0 {
		s.isComplete = true
		return args, false
	}
	index := 0
	for _, source := range slices.Backward(first) {
		if i := slices.IndexFunc(s.postponed, func(p postponedSource) bool { return p.sourceHandle.Target() == source.Addr() }); i >= 0 {
			index = i
		}
	}
	args = c.resume(s.postponed[index])
	s.postponed = slices.Delete(s.postponed, index, index+1)
	return args, true
}

// prepareForListener makes the source of metrics, which .NET too leaves until there is a listener.
func (c call) prepareForListener() {
	s := c.sources
	s.mu.Lock()
	isFirst := !s.hasMetrics
	s.hasMetrics = true
	s.mu.Unlock()
	if isFirst && c.askSourceClass(contract.EventSourceGetIsSupported) && c.askSourceClass(contract.EventSourceGetIsMeterSupported) {
		// A built executable has the assembly only if the program refers to it, and without that it has no meters.
		_ = c.thread.Try(func() {
			c.thread.CallCore(contract.EventSourceInitHelperGetMetricsEventSource)
		})
	}
}

// HasList reports whether there are sources to dispose of at the end.
func (s *Sources) HasList() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isAsked
}
