package footprint

import (
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
)

// loadingSize is how much the program is expected to allocate in Go's heap as it loads, or zero.
var loadingSize atomic.Int64

// ExpectLoading says how many methods the program called in its last run. Nearly all that is allocated for them stays alive, so
// a large program is spared the collections on the way there, and most of the trimming.
func ExpectLoading(methods int) {
	const bytesPerMethod, least = 1700, 12 << 20
	size := mem.Size(methods * bytesPerMethod)
	if size < least || os.Getenv("GOGC") != "" {
		return
	}
	loadingSize.Store(int64(size))
	debug.SetGCPercent(percentFor(0, size))
}
