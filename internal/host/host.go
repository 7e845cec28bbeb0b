// Package host assembles a runtime from its parts, runs a program on it, and takes it apart again.
package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib"
	"github.com/vitro/vitro/internal/classlib/native/compression"
	"github.com/vitro/vitro/internal/classlib/native/cryptography"
	"github.com/vitro/vitro/internal/classlib/native/globalization"
	"github.com/vitro/vitro/internal/classlib/native/hostpolicy"
	"github.com/vitro/vitro/internal/classlib/native/linux/libc"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Config says what to run, and how.
type Config struct {
	App  *app.App
	JIT  engine.Config
	Heap gc.Config
	// Bundle, if not nil, holds the App's files and its code. It takes more code if IsBuilding is set.
	Bundle     *bundle.Bundle
	IsBuilding bool
	// Shared, if not nil, takes the place of App and Bundle. The runtime then starts with no program.
	Shared *Shared
	// CacheDir is vitro's cache folder, or "" to keep no code on disk.
	CacheDir string
	// AlwaysCaches keeps code at any tier, with passes disabled and with the IR verified. JIT must set nothing else.
	AlwaysCaches bool
	// Environment holds variables as NAME=VALUE.
	Environment []string
	// Stderr receives the reports of crashes.
	Stderr io.Writer
	// Grants, if not nil, confines the runtime.
	Grants *platform.Grants
	// MaxMemory and MaxThreads are zero for no limit.
	MaxMemory, MaxThreads int
	// NewChecker, if not nil, returns the checker to run the program under.
	NewChecker func(rt *vm.Runtime, e *engine.Engine, frameworkDir string) (engine.Checker, error)
}

// MinMemory is the least limit under which a program can start.
const MinMemory = 2 << 20

// Host is a runtime with a program loaded into it.
type Host struct {
	Runtime *vm.Runtime
	Engine  *engine.Engine
	// Main is the program's own assembly, or nil.
	Main *types.Assembly
	// Imports, if not nil, returns the function behind an import of a library that is not .NET's, or nil.
	Imports func(*types.Method) vm.Native
	*corelib.Library

	app        *app.App
	properties []app.Property
	shared     *Shared
	universe   *types.Universe
	// checker is nil unless the configuration asks for one.
	checker engine.Checker
	files   platform.Folder
	// inPlace says that the files are mapped already. omitted names the assemblies that they lack.
	inPlace bool
	omitted []string

	cache     *codecache.Cache
	memory    *codecache.Memory
	folder    *codecache.Folder
	earlySave *time.Timer

	system       *system.Library
	libc         *libc.Library
	compression  compression.Library
	cryptography *cryptography.Library
	// libraries holds .NET's native libraries by name.
	libraries map[string]library

	mu sync.Mutex
	// added describes the assemblies that were loaded by their paths.
	added []*app.App
}

// New loads a program. An error that is a file's fault begins with its name.
func New(config Config) (*Host, error) {
	if config.Shared != nil {
		config.App, config.Bundle = config.Shared.App, config.Shared.Bundle
	}
	h := &Host{app: config.App, properties: config.App.Properties, shared: config.Shared}
	if b := config.Bundle; b != nil {
		h.files = b.Folder()
		h.inPlace = !config.IsBuilding
		h.omitted = b.Omitted
	}
	err := h.openAssemblies()
	if err == nil {
		err = h.assemble(config)
	}
	if err != nil {
		return nil, errors.Join(err, h.free())
	}
	h.openCache(config)
	return h, nil
}

func (h *Host) openAssemblies() error {
	core, err := h.open(h.app.Framework.CoreLib())
	if err != nil {
		return err
	}
	h.universe, err = types.NewUniverse(core, h)
	if err != nil {
		return fmt.Errorf("%s: %w", core.Path(), err)
	}
	if h.shared == nil {
		h.Main, err = h.loadFile(h.app.Main)
	}
	return err
}

func (h *Host) assemble(config Config) (err error) {
	settings, err := h.app.GCSettings(config.Environment)
	if err != nil {
		return err
	}
	settings.HardLimit = cmp.Or(config.Heap.Limit, settings.HardLimit)
	memory := platform.MeasureMemory(settings)
	config.Heap.Limit, config.Heap.Physical, config.Heap.Budget = memory.HeapLimit, memory.Total, mem.NewBudget(config.MaxMemory)
	h.Engine, err = engine.New(config.JIT)
	if err != nil {
		return err
	}
	h.universe.HasVectors = h.Engine.HasVectors() && config.NewChecker == nil && !slices.Contains(config.Environment, "DOTNET_EnableHWIntrinsic=0")
	h.Runtime, err = vm.New(vm.Config{Types: h.universe, Heap: config.Heap, MaxThreads: config.MaxThreads, Near: h.Engine.Near(), Stderr: config.Stderr})
	if err != nil {
		return err
	}
	process := platform.NewProcess(config.Environment, h.files, config.Grants)
	h.Library, h.system = corelib.New(process), system.New(process)
	if process.IsConfined() {
		h.Loader.SymbolsOf = h.symbolsOf
	}
	h.Memory.SetMemory(memory)
	h.cryptography = cryptography.New(process)
	h.libc = libc.New(process, h.system, h.Marshaller)
	h.Finder.Libraries = h.libc
	cultures := globalization.New(process)
	h.libc.Globalization = cultures.Export
	h.libraries = map[string]library{
		"libSystem.Native":                               h.system,
		"libSystem.Globalization.Native":                 cultures,
		"libSystem.IO.Compression.Native":                &h.compression,
		"libSystem.Security.Cryptography.Native.OpenSsl": h.cryptography,
		"libhostpolicy":                                  hostpolicy.New(process, h.Marshaller),
	}
	h.Runtime.Host = h
	h.Engine.Drive(h.Runtime)
	if !process.IsConfined() {
		h.Runtime.StackSizes = h.stackSizes(process)
	}
	h.limitThreadPool(config.MaxThreads, process)
	if config.NewChecker == nil {
		return nil
	}
	checker, err := config.NewChecker(h.Runtime, h.Engine, h.app.Framework.Dir)
	if err != nil {
		return err
	}
	h.checker = checker
	h.Engine.SetChecker(checker)
	return nil
}

// limitThreadPool keeps the pool to half of the threads, since it cannot survive being refused one.
func (h *Host) limitThreadPool(maxThreads int, process *platform.Process) {
	if maxThreads == 0 {
		return
	}
	const prefix = "System.Threading.ThreadPool."
	most := max(maxThreads/2, 1)
	processors := process.Processors()
	h.properties = append(slices.DeleteFunc(slices.Clone(h.properties), func(p app.Property) bool {
		return p.Name == prefix+"MinThreads" || p.Name == prefix+"MaxThreads"
	}), app.Property{Name: prefix + "MinThreads", Value: strconv.Itoa(min(most, processors))}, app.Property{Name: prefix + "MaxThreads", Value: strconv.Itoa(most)})
}
