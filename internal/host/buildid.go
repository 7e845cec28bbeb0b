package host

import (
	"runtime/debug"
	"sync"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// BuildID identifies the vitro that is running. A published version is the same in every program that it is part of.
// It is "" if the linker left no mark.
var BuildID = sync.OnceValue(func() string {
	const module = "github.com/vitro/vitro"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Sum != "" {
				return codecache.FingerprintOf([]byte(m.Sum)).String()
			}
		}
	}
	if notes := selfimage.BuildID(); notes != "" {
		return codecache.FingerprintOf([]byte(notes)).String()
	}
	return ""
})
