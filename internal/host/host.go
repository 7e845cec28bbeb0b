// Package host assembles a runtime from its parts, runs a program on it, and takes it apart again.
//
// A [Host] joins a virtual machine and its engine to four parts, each with a file: [Assemblies] finds and opens files, the [Binder]
// gives methods their Go functions, libraries has the native libraries, and codeCache keeps compiled code. host.go puts them
// together, run.go runs a program, and close.go frees all. What embedded runtimes have in common is in a [Shared].
package host

import (
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/classlib/corelib"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Host is a runtime with a program loaded into it.
type Host struct {
	Runtime    *vm.Runtime
	Engine     *engine.Engine
	Assemblies *Assemblies
	Binder     *Binder
	// Core is the runtime's side of CoreLib.
	Core *corelib.Library
	// Main is the program's own assembly, or nil.
	Main *types.Assembly

	libraries *libraries
	code      codeCache
	// checker is nil unless the configuration asks for one.
	checker engine.Checker
	// properties are those that the class library starts with.
	properties []app.Property
}

// New loads a program. An error that is a file's fault begins with its name.
func New(config Config) (*Host, error) {
	if config.Shared != nil {
		config.App = config.Shared.App
		config.Bundle = config.Shared.Bundle
	}
	h := &Host{properties: config.App.Properties}
	h.Assemblies = newAssemblies(config, &h.code)
	if err := h.assemble(config); err != nil {
		return nil, errors.Join(err, h.free())
	}
	return h, nil
}

// assemble makes the parts, each after those that it needs.
func (h *Host) assemble(config Config) (err error) {
	h.Main, err = h.Assemblies.loadFirst()
	if err != nil {
		return err
	}
	memory, err := measureMemory(config)
	if err != nil {
		return err
	}
	if err := h.makeRuntime(config, memory); err != nil {
		return err
	}
	process := platform.NewProcess(slices.Concat(config.Environment, config.OwnVariables), h.Assemblies.files, config.Grants)
	process.OwnVariables = config.OwnVariables
	process.Self = config.Self
	process.Files.Overlay = config.Overlay
	process.Files.Budget = h.Runtime.Budget
	h.makeLibraries(config, process, memory)
	if process.HidesHost() {
		h.hidePaths(config.Grants)
	}
	h.Engine.Drive(h.Runtime)
	h.libraries.allowNativeCode(h.Runtime, process)
	h.configureThreads(config, process)
	if err := h.attachChecker(config); err != nil {
		return err
	}
	h.code.open(config, h.Engine, h.Assemblies, h.Main)
	if h.Main != nil && !config.IsDebugged && compilesAhead(config) {
		h.Engine.CompileAhead()
	}
	return nil
}

func (h *Host) makeRuntime(config Config, memory platform.Memory) (err error) {
	h.Engine, err = engine.New(config.JIT)
	if err != nil {
		return err
	}
	h.mapCodeForPerf(config)
	universe := h.Assemblies.universe
	universe.IsChecked = config.NewChecker != nil
	allowsVectors := !slices.Contains(config.Environment, "DOTNET_EnableHWIntrinsic=0")
	universe.HasVectors = h.Engine.HasVectors() && allowsVectors
	heap := heapConfig(config, memory)
	universe.ChargeTo(heap.Budget)
	h.Runtime, err = vm.New(vm.Config{
		Types:      universe,
		Heap:       heap,
		MaxThreads: config.MaxThreads,
		Near:       h.Engine.Near(),
		Stderr:     config.Stderr,
	})
	return err
}

// makeLibraries gives the runtime all that the class library calls.
func (h *Host) makeLibraries(config Config, process *platform.Process, memory platform.Memory) {
	h.Core = corelib.New(process)
	h.Core.Memory.SetMemory(memory)
	if file := config.App.SingleFile; file != nil && !file.RunsUnpacked {
		h.Core.Loader.SingleFile = loader.SingleFile{Path: file.Path, UnpackedDir: file.Dir}
	}
	if process.IsConfined() {
		h.Core.Loader.SymbolsOf = h.Assemblies.symbolsOf
	}
	h.libraries = newLibraries(process, h.Core.Marshaller)
	h.libraries.linker.CountsBlocks = config.NewChecker != nil || config.MaxMemory != 0 && !process.IsConfined()
	h.Core.Finder.Libraries = h.libraries.linker
	h.Core.Finder.Folders = h.Assemblies.nativeFolders
	h.Core.Program.RunNativeExitHandlers = h.libraries.linker.RunExitHandlers
	h.Binder = &Binder{core: h.Core, libraries: h.libraries.byName, frameworkDir: config.App.Framework.Dir}
	h.Runtime.Host = h.Binder
}

func (h *Host) configureThreads(config Config, process *platform.Process) {
	if !process.IsConfined() {
		h.Runtime.StackSizes = stackSizes(process, h.properties)
	}
	if config.MaxThreads != 0 {
		h.properties = withThreadPoolLimit(h.properties, config.MaxThreads, process.Processors())
	}
}

func (h *Host) attachChecker(config Config) error {
	if config.NewChecker == nil {
		return nil
	}
	checker, err := config.NewChecker(h.Runtime, h.Engine, config.App.Framework.Dir)
	if err != nil {
		return err
	}
	h.checker = checker
	h.Engine.SetChecker(checker)
	return nil
}
