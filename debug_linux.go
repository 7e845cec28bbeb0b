package vitro

import (
	"context"
	"errors"
	"fmt"

	"github.com/vitro/vitro/internal/tools/debug"
)

// offerDebugger closes the runtime if it fails.
func (rt *Runtime) offerDebugger(ctx context.Context, config DebugConfig) (err error) {
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("Config.Debug: %w", err), rt.Close())
		}
	}()
	debugger := debug.New(rt.local.Host())
	if err := debugger.Prepare(); err != nil {
		return err
	}
	configured, err := debugger.Offer(config.Name)
	if err != nil || !config.Wait {
		return err
	}
	select {
	case <-configured:
		return nil
	case <-rt.Done():
		return rt.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
