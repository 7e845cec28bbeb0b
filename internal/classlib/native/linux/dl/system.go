package dl

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/linux/glibc"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/libc"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// The flags of dlopen.
const (
	bindsLazily = 0x1
	onlyIfOpen  = 0x4
	isGlobal    = 0x100
)

const cLibraryFile = "libc.so.6"

// A systemLinker calls the dynamic linker on a managed thread, since that runs a library's own code, and may wait for another's.
type systemLinker struct {
	dlopen, dlclose, dlsym, dlerror mem.Addr
	// cLibrary is zero until it is needed.
	cLibrary  atomic.Int64
	hasUsuals atomic.Bool
}

func newSystemLinker(library *glibc.Library) *systemLinker {
	return &systemLinker{
		dlopen:  library.Symbol("dlopen"),
		dlclose: library.Symbol("dlclose"),
		dlsym:   library.Symbol("dlsym"),
		dlerror: library.Symbol("dlerror"),
	}
}

// cText returns text and a zero in scratch memory.
func cText(t *vm.Thread, text string) mem.Word {
	start := t.Stack.Scratch(mem.Len(text) + 1)
	mem.Put(start, text)
	return start.Word()
}

func (s *systemLinker) open(t *vm.Thread, name string) (platform.Handle, error) {
	// A program that only wants the C library is spared the others. Its search tries that name with one more prefix too.
	if !libc.Serves(strings.TrimPrefix(name, "lib")) {
		s.openUsuals(t)
	}
	return s.openWith(t, name, bindsLazily)
}

func (s *systemLinker) openWith(t *vm.Thread, name string, flags mem.Word) (platform.Handle, error) {
	library := t.C.Call(s.dlopen, cText(t, name), flags)
	if library == 0 {
		return 0, errors.New(t.C.Call(s.dlerror).Addr().CString())
	}
	return platform.Handle(library), nil
}

// openUsuals loads what every process of .NET has. Some libraries use those without naming them.
func (s *systemLinker) openUsuals(t *vm.Thread) {
	if s.hasUsuals.Load() {
		return
	}
	for _, name := range []string{"libm.so.6", "librt.so.1", "libgcc_s.so.1", "libstdc++.so.6"} {
		_, _ = s.openWith(t, name, bindsLazily|isGlobal) // A system may lack one that no library needs.
	}
	s.hasUsuals.Store(true)
}

func (s *systemLinker) mainProgram(t *vm.Thread) platform.Handle {
	s.openUsuals(t)
	return platform.Handle(t.C.Call(s.dlopen, 0, bindsLazily))
}

func (s *systemLinker) close(t *vm.Thread, library platform.Handle) bool {
	return int32(t.C.Call(s.dlclose, mem.Word(library))) == 0
}

// symbol returns zero for none. For a function of the C library it returns the one that libraries call, which may stand in front.
func (s *systemLinker) symbol(t *vm.Thread, library platform.Handle, name string) mem.Addr {
	address := s.ownSymbol(t, library, name)
	if address != 0 && address == s.cSymbol(t, name) {
		const everyLibrary = 0
		return s.ownSymbol(t, everyLibrary, name)
	}
	return address
}

func (s *systemLinker) ownSymbol(t *vm.Thread, library platform.Handle, name string) mem.Addr {
	address := t.C.Call(s.dlsym, mem.Word(library), cText(t, name)).Addr()
	if address == 0 {
		t.C.Call(s.dlerror) // The program must not find that error later.
	}
	return address
}

// cSymbol looks in the C library itself.
func (s *systemLinker) cSymbol(t *vm.Thread, name string) mem.Addr {
	if s.cLibrary.Load() == 0 {
		library, _ := s.openWith(t, cLibraryFile, bindsLazily|onlyIfOpen) // It is open, as this is running.
		s.cLibrary.Store(int64(library))
	}
	return s.ownSymbol(t, platform.Handle(s.cLibrary.Load()), name)
}

// isOfCLibrary reports whether an address that symbol has returned for a name is the C library's function.
func (s *systemLinker) isOfCLibrary(t *vm.Thread, address mem.Addr, name string) bool {
	return address != 0 && address == s.symbol(t, platform.Handle(s.cLibrary.Load()), name)
}

// RunExitHandlers does what the C library does at a normal exit, if the runtime has loaded that and has the process to itself.
func (l *Linker) RunExitHandlers(t *vm.Thread) {
	library := t.Runtime.C.Loaded()
	if library == nil || l.process.IsConfined() {
		return
	}
	t.C.Call(library.Symbol("__call_tls_dtors"))
	t.C.Call(library.Symbol("__cxa_finalize"), 0)
	// Unlike fflush, this does not wait for a stream that another thread is reading.
	t.C.Call(library.Symbol("fcloseall"))
}
