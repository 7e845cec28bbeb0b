package dl

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/libc"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// keptFunctions are those that the runtime must take part in. None of them takes or gives a handle. The built-in library has none that
// would copy or end a thread, and says why.
var keptFunctions = strings.Fields(`
	exit _exit abort
	signal sigaction raise kill killpg
	gettid prctl syscall nice getpriority setpriority sched_getaffinity sched_setaffinity setrlimit setrlimit64
	qsort qsort_r bsearch
	readlink
	fork vfork forkpty daemon clone pthread_exit
`)

// allocators are kept too where blocks are counted. A block is no handle: either allocator frees the other's.
var allocators = strings.Fields(`malloc calloc realloc reallocarray free aligned_alloc memalign posix_memalign`)

// Import is Export for a DllImport method.
func (l *Linker) Import(t *vm.Thread, library platform.Handle, name string) (mem.Addr, error) {
	address, err := l.Export(t, library, name)
	isKept := slices.Contains(keptFunctions, name) || l.CountsBlocks && slices.Contains(allocators, name)
	if system := l.owner(t, library); isKept && system != nil && system.isOfCLibrary(t, address, name) {
		return l.builtIn.Export(t, libc.HandleOf(cLibraryFile), name)
	}
	return address, err
}
