//go:build linux

package bridge

import (
	"context"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Assembly is one that has been loaded.
type Assembly struct {
	rt       *Runtime
	assembly *types.Assembly
	name     string
	// scope is nil for one of the runtime's own.
	scope *Scope
}

// Name returns its simple name.
func (a *Assembly) Name() string { return a.name }

func (rt *Runtime) load(ctx context.Context, scope *Scope, add func(*session) (*types.Assembly, error)) (loaded AssemblyAPI, err error) {
	err = rt.do(ctx, func(s *session) {
		s.enter(scope)
		a, err := add(s)
		if err != nil {
			refuse(err)
		}
		loaded = &Assembly{rt, a, a.Name().Name, scope}
	})
	return loaded, err
}

// Load loads an assembly's file, and gives the AppContext the properties of its runtimeconfig.json.
func (rt *Runtime) Load(ctx context.Context, path string) (AssemblyAPI, error) {
	return rt.load(ctx, nil, func(s *session) (*types.Assembly, error) {
		a, properties, err := rt.host.Assemblies.Load(path)
		for name, value := range properties {
			objects := &s.thread.Objects
			s.thread.CallCore(contract.AppContextSetData, objects.NewString(name).Word(), objects.NewString(value).Word())
		}
		return a, err
	})
}

// LoadBytes loads a copy of an assembly's bytes.
func (rt *Runtime) LoadBytes(ctx context.Context, image []byte) (AssemblyAPI, error) {
	return rt.load(ctx, nil, func(s *session) (a *types.Assembly, err error) {
		s.thread.Memory.Reserve(mem.Len(image))
		module, err := metadata.OpenBytes(image)
		if err == nil {
			a, err = rt.host.Assemblies.LoadModule(module)
		}
		if err != nil || a.Module() != module {
			s.thread.Runtime.Budget.Give(mem.Len(image))
		}
		return a, err
	})
}
