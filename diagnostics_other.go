//go:build !linux

package vitro

import (
	"context"
	"io"
)

func (*Runtime) writeReport(context.Context, io.Writer, reportKind) error { return checkSystem() }

func (*Runtime) expose(string) (hide func(), err error) { return nil, checkSystem() }
