//go:build linux

package bridge

import "github.com/vitro/vitro/internal/host"

// Host is for the tools that look inside a runtime. They find out by themselves whether it has ended.
func (rt *Runtime) Host() *host.Host { return rt.host }
