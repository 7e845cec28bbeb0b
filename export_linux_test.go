package vitro

import (
	"context"

	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/embed/isolate"
)

// NewWithout makes an isolated runtime that lacks some layers.
func NewWithout(ctx context.Context, config Config, without sandbox.Layers) (*Runtime, error) {
	rt := new(Runtime)
	isolation := config.isolation(config.settingsFor(rt))
	isolation.Without = without
	isolated, err := isolate.New(ctx, isolation)
	rt.api = isolated
	return rt, err
}

// ProcessID returns that of an isolated runtime.
func (rt *Runtime) ProcessID() int { return rt.api.(*isolate.Runtime).ProcessID() }
