//go:build linux

package bridge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Scope is a collectible AssemblyLoadContext.
//
// What Go knows of its methods and types points into memory that a collection frees once nothing managed refers to the context.
// So each call enters the scope first, which either fails or keeps the context alive until the call returns.
type Scope struct {
	rt      *Runtime
	context *types.Context
	// managed is the AssemblyLoadContext, whose finalizer unloads it if Go drops the scope.
	managed    *Object
	isUnloaded atomic.Bool
}

// NewScope returns an empty one.
func (rt *Runtime) NewScope(ctx context.Context) (scope ScopeAPI, err error) {
	err = rt.do(ctx, func(s *session) {
		t := s.thread
		rt.objects.sweepNow(t) // Handles that Go has dropped would keep earlier scopes alive.
		t.Runtime.Collector.CollectContextsIfDue(t)
		const isCollectible = 1
		name := t.Objects.NewString("Scope")
		managed := t.Construct(t.Types.CoreMethod(contract.NewAssemblyLoadContext), name.Word(), isCollectible)
		scope = &Scope{rt: rt, context: loader.ContextOf(t, managed), managed: rt.wrap(t, managed)}
	})
	return scope, err
}

// enter does nothing for nil, which stands for the runtime's own assemblies.
func (s *session) enter(sc *Scope) {
	if sc == nil {
		return
	}
	if sc.isUnloaded.Load() {
		refuse(ErrUnloaded)
	}
	// No collection can come between the test and the pin.
	s.thread.Objects.Pin(s.thread.Runtime.Statics.KeepAlive(sc.context))
}

// Unload lets the context go. Calls that are under way, and objects that Go holds, keep it until they are gone.
func (sc *Scope) Unload(ctx context.Context) error {
	return sc.rt.do(ctx, func(s *session) {
		wasUnloaded := sc.isUnloaded.Swap(true)
		if wasUnloaded {
			return
		}
		t := s.thread
		defer sc.rt.objects.release(t, sc.managed)
		t.CallCore(contract.AssemblyLoadContextUnload, sc.rt.unwrap(t, sc.managed).Word())
	})
}

// LoadBytes loads a copy of an assembly's bytes.
func (sc *Scope) LoadBytes(ctx context.Context, image []byte) (AssemblyAPI, error) {
	return sc.rt.load(ctx, sc, func(s *session) (*types.Assembly, error) { return sc.loadImage(s, image, nil), nil })
}

// Load loads copies of a file and of those beside it that it needs, so that all can be replaced afterwards.
func (sc *Scope) Load(ctx context.Context, path string) (AssemblyAPI, error) {
	return sc.rt.load(ctx, sc, func(s *session) (*types.Assembly, error) { return sc.loadFile(s, path) })
}

func (sc *Scope) loadFile(s *session, path string) (a *types.Assembly, err error) {
	var image, symbols []byte
	s.thread.Block(func() {
		image, err = sc.rt.host.Assemblies.ReadFile(path)
		// Without symbols, traces have no lines.
		symbols, _ = sc.rt.host.Assemblies.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + ".pdb")
	})
	if err != nil {
		return nil, err
	}
	err = s.thread.Try(func() { a = sc.loadImage(s, image, symbols) })
	if thrown, ok := errors.AsType[*vm.Exception](err); ok {
		return nil, fmt.Errorf("%s: %w", path, sc.rt.describe(s.thread, thrown.Object))
	}
	for row := range a.Module().Rows(metadata.TableAssemblyRef).All() {
		name := types.NameOf(a.Module().AssemblyRef(row))
		if sc.has(name) || name.Name != filepath.Base(name.Name) {
			continue
		}
		_, err := sc.loadFile(s, filepath.Join(filepath.Dir(path), name.Name+".dll"))
		// As on .NET, one that is missing is a fault only once it is needed.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return a, nil
}

// has reports whether the scope finds an assembly already. The runtime's own come first, so that both sides share their types.
func (sc *Scope) has(name types.AssemblyName) bool {
	if sc.context.Loaded(name.Name) != nil {
		return true
	}
	_, err := sc.rt.vm.Types.Default.Load(name, nil)
	return err == nil
}

func (sc *Scope) loadImage(s *session, image, symbols []byte) *types.Assembly {
	t := s.thread
	if len(image) == 0 || len(image) > abi.MaxArrayLength {
		panic(vm.Failf(contract.BadImageFormatException, "%d bytes are no assembly.", len(image)))
	}
	load := t.Types.CoreMethod(contract.AssemblyLoadContextInternalLoad)
	frame := t.NewFrame(load)
	frame.StoreAddr(sc.rt.unwrap(t, sc.managed).Addr())
	spans := mem.Slice[convert.Span](frame.Add(mem.WordSize), 2)
	spans[0] = convert.SpanOf(vm.VectorOf(t, t.Types.Core.UInt8, image))
	spans[1] = convert.SpanOf(vm.VectorOf(t, t.Types.Core.UInt8, symbols))
	t.CallFrame(load, frame)
	return loader.AssemblyOf(t, t.Objects.Load(frame))
}

// forget drops all that is known of the contexts that have ended. The world is stopped meanwhile.
func (rt *Runtime) forget() {
	hasEnded := func(t *types.Type) bool { return t != nil && t.Context().HasEnded() }
	for key, known := range rt.members.Range {
		key := key.(memberKey)
		isGone := slices.ContainsFunc(known.(*member).methods, func(m *method) bool { return hasEnded(m.owner) })
		if isGone || hasEnded(key.owner) || key.assembly != nil && key.assembly.Context().HasEnded() {
			rt.members.Delete(key)
		}
	}
	for _, byType := range []*sync.Map{&rt.typeNames, &rt.goClasses} {
		for class := range byType.Range {
			if hasEnded(class.(*types.Type)) {
				byType.Delete(class)
			}
		}
	}
	rt.table.Forget()
	rt.classes.Forget()
}
