//go:build linux

package bridge

import (
	"context"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/engine/profiler"
)

// alive has the runtimes that are not freed yet, as its keys.
var alive sync.Map

// DescribeSamples calls keep with the samples of each runtime, while its methods may be read. It returns how many belong to none
// that is still alive.
func DescribeSamples(taken []native.Sample, keep func([]profiler.Sample)) (lost int) {
	lost = len(taken)
	for key := range alive.Range {
		rt := key.(*Runtime)
		own := slices.DeleteFunc(slices.Clone(taken), func(s native.Sample) bool { return !rt.host.Engine.Owns(s) })
		if len(own) == 0 {
			continue
		}
		err := rt.do(context.Background(), func(*session) { keep(rt.host.Engine.Describe(own)) })
		if err == nil {
			lost -= len(own)
		}
	}
	return lost
}
