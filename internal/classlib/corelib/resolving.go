package corelib

import (
	"errors"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (c call) loadByName(parts mem.Ptr[nameParts], requesterObject slot, mark mem.Addr, mustExist flag, contextObject, result slot) {
	name := types.NameOf(parts.Get().assemblyName())
	requester := c.assemblyOfObject(c.get(requesterObject))
	context := c.Thread.Types.Default
	if name.Name == "" {
		panic(c.failure(contract.ArgumentException, contract.MsgFormatStringZeroLength))
	}
	if requester == nil && c.get(contextObject) == 0 && mark != 0 {
		requester = c.callingAssembly(mark)
	}
	if c.get(contextObject) != 0 {
		context = c.contextOfObject(c.get(contextObject))
	} else if requester != nil {
		context = requester.Context().Binder()
	}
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
	if failure != nil && (mustExist != 0 || failure.Kind != types.FileNotFound) {
		panic(failure)
	}
	// As on .NET, the handlers are asked again for what they found in another context.
	if a != nil && a.Context() == context && a.Module().Builder() == nil && strings.EqualFold(a.Name().Name, name.Name) {
		context.Record(name, a)
	}
	c.set(result, c.assemblyObject(a))
}

// ResolveAssembly implements [vm.Host].
func (l *Library) ResolveAssembly(t *vm.Thread, request *types.Error) {
	c := call{t, l}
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
	c.raiseResolveEvent(contract.AssemblyLoadContextOnTypeResolve, a, request.TypeName)
	if !a.Module().IsFinished(request.Type.Token()) {
		panic(a.MissingType(request.TypeName))
	}
}

// search looks for an assembly in the ways that need managed code, in .NET's order. A failure is not remembered.
func (c call) search(context *types.Context, name types.AssemblyName, requester *types.Assembly) (*types.Assembly, *types.Error) {
	failure := types.NotFound(name, nil)
	// A handler that failed while CoreLib looked for its messages would need those messages.
	if strings.EqualFold(name.Name, c.Thread.Types.CoreLib.Name().Name+".resources") {
		return nil, failure
	}
	var a *types.Assembly
	for _, ask := range []func(){
		func() { a = c.askContext(context, name, requester) },
		func() { a = c.askDomain(name, requester) },
	} {
		if thrown, ok := errors.AsType[*vm.Exception](c.Thread.Try(ask)); ok {
			failure = c.thrownFailure(name, thrown)
		}
		if a != nil {
			c.Thread.Runtime.LoaderHeap.DependOn(context, a.Context())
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
	if context != c.Thread.Types.Default {
		a = c.askMethod(context, contract.AssemblyLoadContextResolve, name)
	}
	switch {
	case a != nil:
	case name.Culture != "":
		a = c.askMethod(context, contract.AssemblyLoadContextResolveSatelliteAssembly, name)
	case context != c.Thread.Types.Default:
		a = c.askDefault(name, requester)
	}
	if a == nil {
		a = c.askMethod(context, contract.AssemblyLoadContextResolveUsingResolvingEvent, name)
	}
	return a
}

func (c call) askDefault(name types.AssemblyName, requester *types.Assembly) *types.Assembly {
	a, err := c.Thread.Types.Default.Load(name, requester)
	failure, _ := errors.AsType[*types.Error](err)
	switch {
	case failure == nil:
		return a
	case failure.Kind != types.Unresolved && failure.Kind != types.FileNotFound:
		panic(failure)
	}
	return c.askContext(c.Thread.Types.Default, name, requester)
}

func (c call) askMethod(context *types.Context, method contract.Method, name types.AssemblyName) *types.Assembly {
	answer := c.Thread.CallCore(method, mem.Addr(c.managedContext(context)), c.nameObject(name).Addr())
	a := c.assemblyOfObject(vm.Object(answer))
	switch {
	case a == nil:
	case a.Module().Builder() != nil:
		panic(vm.Failf(contract.InvalidOperationException, "A dynamic assembly cannot be the answer of an AssemblyLoadContext."))
	case a.Context().IsCollectible() && !context.IsCollectible():
		panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedCollectibleBoundNonCollectible))
	}
	return a
}

// askDomain raises the AssemblyResolve event.
func (c call) askDomain(name types.AssemblyName, requester *types.Assembly) *types.Assembly {
	a := c.raiseResolveEvent(contract.AssemblyLoadContextOnAssemblyResolve, requester, name.String())
	if a != nil && a.Context().IsCollectible() {
		panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedCollectibleAssemblyResolve))
	}
	return a
}

func (c call) raiseResolveEvent(method contract.Method, requester *types.Assembly, name string) *types.Assembly {
	answer := c.Thread.CallCore(method, c.assemblyObject(requester).Addr(), c.Thread.Objects.NewString(name).Addr())
	return c.assemblyOfObject(vm.Object(answer))
}
