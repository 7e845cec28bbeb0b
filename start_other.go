//go:build !linux

package vitro

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
)

// checkSystem says why no runtime can be made on this system.
func checkSystem() error {
	return fmt.Errorf("%w: vitro runs .NET only on Linux, and this program was built for %s; "+
		"build it with GOOS=linux, and run it in a container, a virtual machine or WSL", errors.ErrUnsupported, runtime.GOOS)
}

func (*Runtime) start(context.Context, Config) error { return checkSystem() }

func startProfile() (finish func(io.Writer) error, err error) { return nil, checkSystem() }
