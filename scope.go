package vitro

import (
	"context"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// A Scope holds assemblies that can be unloaded, so that a new version of a plug-in can take an old one's place. Scopes do not see
// each other's assemblies, and all see the runtime's. Load the interfaces that a plug-in shares with others into the runtime first.
type Scope bridge.Scope

func (s *Scope) inner() *bridge.Scope { return (*bridge.Scope)(s) }

// NewScope returns an empty scope, which should be unloaded when it is no longer needed.
func (rt *Runtime) NewScope(ctx context.Context) (*Scope, error) {
	s, err := rt.inner().NewScope(ctx)
	return (*Scope)(s), err
}

// Runtime returns the runtime that has the scope.
func (s *Scope) Runtime() *Runtime { return (*Runtime)(s.inner().Runtime()) }

// Load loads an assembly from a file, and those beside it that it needs and the runtime lacks. It takes copies, so the files may
// then be replaced.
func (s *Scope) Load(ctx context.Context, path string) (*Assembly, error) {
	a, err := s.inner().Load(ctx, path)
	return (*Assembly)(a), err
}

// LoadBytes loads a copy of an assembly's bytes.
func (s *Scope) LoadBytes(ctx context.Context, assembly []byte) (*Assembly, error) {
	a, err := s.inner().LoadBytes(ctx, assembly)
	return (*Assembly)(a), err
}

// Unload does not wait. Calls that are under way go on, and later ones return [ErrUnloaded]. The memory is freed by a later
// collection, once no call, thread, [Object] or static of the runtime's own assemblies refers to the scope.
func (s *Scope) Unload(ctx context.Context) error { return s.inner().Unload(ctx) }
