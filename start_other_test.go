//go:build !linux

package vitro_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/vitro/vitro"
)

func TestOtherSystemsAreUnsupported(t *testing.T) {
	prepare := func(ctx, *vitro.Runtime) (int, error) { return 0, nil }
	for _, err := range []error{
		failure(vitro.New(t.Context(), vitro.Config{})),
		failure(vitro.NewPool(t.Context(), vitro.PoolConfig{}, prepare)),
		failure(vitro.Compile(t.Context(), "class Empty;")),
	} {
		wantCause(t, err, errors.ErrUnsupported)
		wantError(t, err, runtime.GOOS, "GOOS=linux")
	}
}
