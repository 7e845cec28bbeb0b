package vitro

import (
	"context"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// A Scope holds assemblies that can be unloaded, so that a new version of a plug-in can take an old one's place. Scopes do not see
// each other's assemblies, and all see the runtime's. Load the interfaces that a plug-in shares with others into the runtime first.
type Scope struct {
	rt  *Runtime
	api bridge.ScopeAPI
}

// NewScope returns an empty scope, which should be unloaded when it is no longer needed.
func (rt *Runtime) NewScope(ctx context.Context) (*Scope, error) {
	s, err := rt.api.NewScope(ctx)
	if err != nil {
		return nil, err
	}
	return &Scope{rt, s}, nil
}

// Runtime returns the runtime that has the scope.
func (s *Scope) Runtime() *Runtime { return s.rt }

// Load loads an assembly from a file, and those beside it that it needs and the runtime lacks. It takes copies, so the files may
// then be replaced.
func (s *Scope) Load(ctx context.Context, path string) (*Assembly, error) {
	return s.rt.loaded(s.api.Load(ctx, path))
}

// LoadBytes loads a copy of an assembly's bytes.
func (s *Scope) LoadBytes(ctx context.Context, assembly []byte) (*Assembly, error) {
	return s.rt.loaded(s.api.LoadBytes(ctx, assembly))
}

// Unload does not wait. Calls that are under way go on, and later ones return [ErrUnloaded]. The memory is freed by a later
// collection, once no call, thread, [Object] or static of the runtime's own assemblies refers to the scope.
func (s *Scope) Unload(ctx context.Context) error { return s.api.Unload(ctx) }
