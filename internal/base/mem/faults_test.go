package mem_test

import (
	"runtime/debug"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
)

func TestFaultsAreToldFromBugs(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	var missing *struct{ field int }
	var nothing []int
	for name, c := range map[string]struct {
		run     func()
		isFault bool
	}{
		"a null address":     {func() { t.Log(mem.Load[int32](8)) }, true},
		"a copy from null":   {func() { mem.Copy(mem.AddrOf(make([]byte, 64)), 0, 64) }, true},
		"a view of null":     {func() { t.Log(mem.Addr(16).Bytes(4)[0]) }, true},
		"a null result":      {func() { *mem.Ptr[int](0).At() = 1 }, true},
		"a wild address":     {func() { mem.Addr(0x8000).StoreAddr(1) }, true},
		"Go's nil":           {func() { missing.field++ }, false},
		"an index past Go's": {func() { nothing[0]++ }, false},
	} {
		func() {
			defer func() {
				failure := recover()
				if _, isFault := mem.AsOutsideFault(failure); failure == nil || isFault != c.isFault {
					t.Errorf("%s: panicked with %v, which is a fault: %v", name, failure, isFault)
				}
			}()
			c.run()
		}()
	}
}
