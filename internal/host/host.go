// Package host assembles a runtime from its parts, and runs a program on it.
package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/vitro/vitro/internal/bundle"
	"github.com/vitro/vitro/internal/codecache"
	"github.com/vitro/vitro/internal/corelib"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/jit"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/platform/compression"
	"github.com/vitro/vitro/internal/platform/cryptography"
	"github.com/vitro/vitro/internal/platform/globalization"
	"github.com/vitro/vitro/internal/platform/system"
	"github.com/vitro/vitro/internal/sdk/app"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// Config says what to run, and how.
type Config struct {
	App  *app.App
	JIT  jit.Config
	Heap heap.Config
	// Bundle, if not nil, holds the App's files and its code. It takes more code if IsBuilding is set.
	Bundle     *bundle.Bundle
	IsBuilding bool
	// CacheDir is vitro's cache folder, or "" to keep no code on disk.
	CacheDir string
	// Environment holds variables as NAME=VALUE.
	Environment []string
	// Stderr receives the reports of crashes.
	Stderr io.Writer
}

// Host is a runtime with a program loaded into it.
type Host struct {
	Runtime *vm.Runtime
	Engine  *jit.Engine
	// Main is the program's own assembly.
	Main *types.Assembly

	app   *app.App
	files platform.Folder
	// inPlace says that the files are mapped already. omitted names the assemblies that they lack.
	inPlace bool
	omitted []string
	cache   *codecache.Cache
	folder  *codecache.Folder
	*corelib.Library
	system *system.Library
	// libraries holds .NET's native libraries by name.
	libraries map[string]library
}

// New loads a program. An error that is a file's fault begins with its name.
func New(config Config) (*Host, error) {
	h := &Host{app: config.App}
	if b := config.Bundle; b != nil {
		h.files, h.inPlace, h.omitted = b.Folder(), !config.IsBuilding, b.Omitted
	}
	main, err := h.files.OpenAssembly(h.app.Main, h.inPlace)
	if err != nil {
		return nil, err
	}
	core, err := h.files.OpenAssembly(h.app.Framework.CoreLib(), h.inPlace)
	if err != nil {
		return nil, err
	}
	universe, err := types.NewUniverse(core, h)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", core.Path(), err)
	}
	if h.Main, err = universe.Default.Add(main); err != nil {
		return nil, fmt.Errorf("%s: %w", main.Path(), err)
	}
	if config.Heap.Limit == 0 {
		if config.Heap.Limit, err = h.app.HeapLimit(config.Environment); err != nil {
			return nil, err
		}
	}
	if h.Engine, err = jit.New(config.JIT); err != nil {
		return nil, err
	}
	universe.HasVectors = h.Engine.HasVectors() && !slices.Contains(config.Environment, "DOTNET_EnableHWIntrinsic=0")
	if h.Runtime, err = vm.New(vm.Config{Universe: universe, Heap: config.Heap, Near: h.Engine.Near(), Stderr: config.Stderr}); err != nil {
		return nil, err
	}
	world := platform.NewWorld(config.Environment)
	world.Folder = h.files
	h.Library, h.system = corelib.New(world), system.New(world)
	h.libraries = map[string]library{
		"libSystem.Native":                               h.system,
		"libSystem.Globalization.Native":                 globalization.New(world),
		"libSystem.IO.Compression.Native":                new(compression.Library),
		"libSystem.Security.Cryptography.Native.OpenSsl": new(cryptography.Library),
	}
	h.Runtime.Host = h
	h.Engine.Drive(h.Runtime)
	h.openCache(config)
	return h, nil
}

// Resolve implements [types.Resolver]. Only the default context has files of its own.
func (h *Host) Resolve(context *types.Context, name types.AssemblyName) (*types.Assembly, error) {
	path, ok := h.app.Resolve(name.Name)
	if name.Culture != "" {
		path, ok = h.app.ResolveSatellite(name.Name, name.Culture)
	}
	if context != context.Universe().Default {
		return nil, nil
	}
	if !ok && slices.ContainsFunc(h.omitted, func(omitted string) bool { return strings.EqualFold(omitted, name.Name) }) {
		return nil, types.NewLoadError(types.FileNotFound, name, "It is not in this executable. Build it again with --include "+name.Name+", or --include-all.", nil)
	}
	if !ok {
		return nil, nil
	}
	module, err := h.files.OpenAssembly(path, h.inPlace)
	if err != nil {
		return nil, corelib.OpenFailure(name, err)
	}
	return context.Add(module)
}

// Run runs the program's entry point, and returns how the runtime ended.
func (h *Host) Run(args []string) (vm.Outcome, error) {
	main, err := h.EntryPoint()
	if err != nil {
		return vm.Outcome{}, fmt.Errorf("%s: %w", h.app.Main, err)
	}
	// A program that runs for long is often ended by a signal.
	const startUp = 10 * time.Second
	defer time.AfterFunc(startUp, h.SaveCode).Stop()
	defer h.SaveCode()
	return h.run(func(t *vm.Thread) {
		t.Loading(func() { main.Signature() })
		h.RunMain(t, main, args)
	})
}

// Rehearse does all that Run does but call the entry point, so that the code for it is compiled.
func (h *Host) Rehearse() error {
	outcome, err := h.run(func(t *vm.Thread) {
		h.SetCommandLine(t, h.Main, nil)
		h.Shutdown(t)
	})
	return cmp.Or(err, outcome.Err)
}

func (h *Host) run(body func(*vm.Thread)) (vm.Outcome, error) {
	var names, values []string
	for _, property := range h.app.Properties {
		names, values = append(names, property.Name), append(values, property.Value)
	}
	err := h.Runtime.NewThread().Start(0, func(t *vm.Thread) {
		h.Start(t, names, values)
		body(t)
	})
	if err != nil {
		return vm.Outcome{}, err
	}
	defer h.system.RestoreTerminal()
	return h.Runtime.Wait(), nil
}

// ErrNoEntryPoint reports that an assembly is a library.
var ErrNoEntryPoint = errors.New("it is a library with no entry point; run the program that uses it")

// EntryPoint returns the program's Main.
func (h *Host) EntryPoint() (*types.Method, error) {
	token := h.Main.Module().EntryPoint()
	if token.IsNil() {
		return nil, ErrNoEntryPoint
	}
	return types.Try(func() *types.Method { return h.Main.Method(token, types.Generics{}) })
}
