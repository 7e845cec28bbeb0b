// Package hostpolicy stands for libhostpolicy, which tells AssemblyDependencyResolver where a plug-in's files are.
package hostpolicy

import (
	"fmt"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct {
	process    *platform.Process
	marshaller *interop.Marshaller

	mu sync.Mutex
	// errorWriters holds the callback of each thread that has one.
	errorWriters map[*vm.Thread]mem.Addr
}

// New returns the library of one runtime.
func New(process *platform.Process, marshaller *interop.Marshaller) *Library {
	return &Library{process: process, marshaller: marshaller, errorWriters: map[*vm.Thread]mem.Addr{}}
}

type call struct {
	thread  *vm.Thread
	library *Library
}

// A status is zero, or the number by which .NET's host knows a failure.
type status uint32

const (
	badManifest status = 0x8000808B
	noComponent status = 0x80008092
)

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	f, ok := binding.Table[call]{
		"corehost_set_error_writer":               binding.Func1(call.setErrorWriter),
		"corehost_resolve_component_dependencies": binding.Func2(call.resolve),
	}[entry]
	if !ok {
		return nil
	}
	return binding.Bind(m, f, func(t *vm.Thread) call { return call{t, l} })
}

func (c call) setErrorWriter(writer mem.Addr) (before mem.Addr) {
	c.library.mu.Lock()
	defer c.library.mu.Unlock()
	before = c.library.errorWriters[c.thread]
	c.library.errorWriters[c.thread] = writer
	if writer == 0 {
		delete(c.library.errorWriters, c.thread)
	}
	return before
}

func (c call) resolve(path, onResolved mem.Addr) status {
	main, err := c.library.process.Files.RealPath(path.CString())
	if err != nil {
		return c.fail(noComponent, fmt.Errorf("%s: %w", path.CString(), err))
	}
	var component app.Component
	c.thread.Block(func() { component, err = app.ReadComponent(files{c.library.process}, main) })
	if err != nil {
		return c.fail(badManifest, err)
	}
	c.callBack(onResolved, strings.Join(component.Assemblies, ":"), strings.Join(component.NativeDirs, ":"), component.Dir)
	return 0
}

func (c call) fail(failure status, reason error) status {
	c.library.mu.Lock()
	writer := c.library.errorWriters[c.thread]
	c.library.mu.Unlock()
	if writer != 0 {
		c.callBack(writer, reason.Error())
	}
	return failure
}

func (c call) callBack(pointer mem.Addr, texts ...string) {
	args := make([]mem.Word, len(texts))
	for i, text := range texts {
		args[i] = c.thread.Memory.CString(text).Word()
		defer c.thread.Memory.Free(args[i].Addr())
	}
	c.library.marshaller.Caller(pointer)(c.thread, args...)
}
