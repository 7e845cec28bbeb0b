package loader

import (
	"errors"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (c call) loadByName(
	parts mem.Ptr[NameParts], requesterObject qcall.Slot, mark mem.Addr, mustExist qcall.Bool, contextObject, result qcall.Slot,
) {
	name := types.NameOf(parts.Get().AssemblyName())
	requester := AssemblyOf(c.thread, requesterObject.Get(c.objects))
	context := c.types.Default
	if name.Name == "" {
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgFormatStringZeroLength))
	}
	if requester == nil && contextObject.Get(c.objects) == 0 && mark != 0 {
		requester = c.callingAssembly(mark)
	}
	if contextObject.Get(c.objects) != 0 {
		context = ContextOf(c.thread, contextObject.Get(c.objects))
	} else if requester != nil {
		context = requester.Context().Binder()
	}
	a := c.loader.Requested(c.thread, func() *types.Assembly { return c.find(context, name, requester, mustExist != 0) })
	result.Set(c.objects, c.loader.AssemblyObject(c.thread, a))
}

// find returns nil for an assembly that is missing and need not exist.
func (c call) find(context *types.Context, name types.AssemblyName, requester *types.Assembly, mustExist bool) *types.Assembly {
	a, err := context.Load(name, requester)
	failure, _ := errors.AsType[*types.Error](err)
	if failure != nil && failure.Kind == types.Unresolved {
		a, failure = c.search(context, name, requester)
	} else if failure != nil && failure.Kind == types.FileNotFound {
		// The host's reason is the better one, unless a handler has an answer.
		if found, other := c.search(context, name, requester); other == nil || other.Cause != nil {
			a, failure = found, other
		}
	}
	if failure != nil && (mustExist || failure.Kind != types.FileNotFound) {
		panic(failure)
	}
	// As on .NET, the handlers are asked again for what they found in another context.
	if a != nil && a.Context() == context && a.Module().Builder() == nil && strings.EqualFold(a.Name().Name, name.Name) {
		context.Record(name, a)
	}
	return a
}

// ResolveAssembly runs the managed callbacks that can mend an error which is not final. It throws if they do not.
func (l *Loader) ResolveAssembly(t *vm.Thread, request *types.Error) {
	c := l.on(t)
	if request.Kind == types.Uncreated {
		c.askForType(request)
		return
	}
	a, failure := c.search(request.Context, request.Assembly, request.Requester)
	if failure != nil {
		panic(failure)
	}
	request.Context.Record(request.Assembly, a)
}

// askForType gives the handlers of TypeResolve their chance to create a type that is being emitted.
func (c call) askForType(request *types.Error) {
	a := request.Type.Assembly()
	c.loader.RaiseResolveEvent(c.thread, contract.AssemblyLoadContextOnTypeResolve, a, request.TypeName)
	if !a.Module().IsFinished(request.Type.Token()) {
		panic(a.MissingType(request.TypeName))
	}
}

// search looks for an assembly in the ways that need managed code, in .NET's order. A failure is not remembered.
func (c call) search(context *types.Context, name types.AssemblyName, requester *types.Assembly) (*types.Assembly, *types.Error) {
	failure := types.NotFound(name, nil)
	// A handler that failed while CoreLib looked for its messages would need those messages.
	if strings.EqualFold(name.Name, c.types.CoreLib.Name().Name+".resources") {
		return nil, failure
	}
	var a *types.Assembly
	for _, ask := range []func(){
		func() { a = c.askContext(context, name, requester) },
		func() { a = c.askDomain(name, requester) },
	} {
		if thrown, ok := errors.AsType[*vm.Exception](c.thread.Try(ask)); ok {
			failure = c.thrownFailure(name, thrown)
		}
		if a != nil {
			c.thread.Runtime.LoaderHeap.DependOn(context, a.Context())
			return a, nil
		}
		if failure.Kind != types.FileNotFound {
			break
		}
	}
	return nil, failure
}

// askContext tries a context's Load method, then the default context or the folders of satellites, then its Resolving event.
func (c call) askContext(context *types.Context, name types.AssemblyName, requester *types.Assembly) (a *types.Assembly) {
	if context != c.types.Default {
		a = c.askMethod(context, contract.AssemblyLoadContextResolve, name)
	}
	switch {
	case a != nil:
	case name.Culture != "":
		a = c.askMethod(context, contract.AssemblyLoadContextResolveSatelliteAssembly, name)
	case context != c.types.Default:
		a = c.askDefault(name, requester)
	}
	if a == nil {
		a = c.askMethod(context, contract.AssemblyLoadContextResolveUsingResolvingEvent, name)
	}
	return a
}

func (c call) askDefault(name types.AssemblyName, requester *types.Assembly) *types.Assembly {
	a, err := c.types.Default.Load(name, requester)
	failure, _ := errors.AsType[*types.Error](err)
	switch {
	case failure == nil:
		return a
	case failure.Kind != types.Unresolved && failure.Kind != types.FileNotFound:
		panic(failure)
	}
	return c.askContext(c.types.Default, name, requester)
}

func (c call) askMethod(context *types.Context, method contract.Method, name types.AssemblyName) *types.Assembly {
	answer := c.thread.CallCore(method, mem.Word(c.loader.ManagedContext(c.thread, context)), NameObject(c.thread, name).Word())
	a := AssemblyOf(c.thread, vm.Object(answer))
	switch {
	case a == nil:
	case a.Module().Builder() != nil:
		panic(vm.Failf(contract.InvalidOperationException, "A dynamic assembly cannot be the answer of an AssemblyLoadContext."))
	case a.Context().IsCollectible() && !context.IsCollectible():
		panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedCollectibleBoundNonCollectible))
	}
	return a
}

// askDomain raises the AssemblyResolve event.
func (c call) askDomain(name types.AssemblyName, requester *types.Assembly) *types.Assembly {
	a := c.loader.RaiseResolveEvent(c.thread, contract.AssemblyLoadContextOnAssemblyResolve, requester, name.String())
	if a != nil && a.Context().IsCollectible() {
		panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedCollectibleAssemblyResolve))
	}
	return a
}
