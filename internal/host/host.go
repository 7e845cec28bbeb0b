// Package host assembles a runtime from its parts, and runs a program on it.
package host

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/vitro/vitro/internal/corelib"
	"github.com/vitro/vitro/internal/heap"
	"github.com/vitro/vitro/internal/jit"
	"github.com/vitro/vitro/internal/metadata"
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

	app *app.App
	*corelib.Library
	system *system.Library
	// libraries holds .NET's native libraries by name.
	libraries map[string]library
}

// New loads a program. An error that is a file's fault begins with its name.
func New(config Config) (*Host, error) {
	h := &Host{app: config.App}
	main, err := metadata.Open(h.app.Main)
	if err != nil {
		return nil, err
	}
	core, err := metadata.Open(h.app.Framework.CoreLib())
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
	h.Library, h.system = corelib.New(world), system.New(world)
	h.libraries = map[string]library{
		"libSystem.Native":                               h.system,
		"libSystem.Globalization.Native":                 globalization.New(world),
		"libSystem.IO.Compression.Native":                new(compression.Library),
		"libSystem.Security.Cryptography.Native.OpenSsl": new(cryptography.Library),
	}
	h.Runtime.Host = h
	h.Engine.Drive(h.Runtime)
	return h, nil
}

// Resolve implements [types.Resolver]. Only the default context has files of its own.
func (h *Host) Resolve(context *types.Context, name types.AssemblyName) (*types.Assembly, error) {
	path, ok := h.app.Resolve(name.Name)
	if name.Culture != "" {
		path, ok = h.app.ResolveSatellite(name.Name, name.Culture)
	}
	if !ok || context != context.Universe().Default {
		return nil, nil
	}
	module, err := metadata.Open(path)
	if err != nil {
		return nil, corelib.OpenFailure(name, err)
	}
	return context.Add(module)
}

// Run runs the program's entry point, and returns how the runtime ended.
func (h *Host) Run(args []string) (vm.Outcome, error) {
	main, err := h.entryPoint()
	if err != nil {
		return vm.Outcome{}, fmt.Errorf("%s: %w", h.app.Main, err)
	}
	var names, values []string
	for _, property := range h.app.Properties {
		names, values = append(names, property.Name), append(values, property.Value)
	}
	err = h.Runtime.NewThread().Start(0, func(t *vm.Thread) {
		h.Start(t, names, values)
		t.Loading(func() { main.Signature() })
		h.RunMain(t, main, args)
	})
	if err != nil {
		return vm.Outcome{}, err
	}
	defer h.system.RestoreTerminal()
	return h.Runtime.Wait(), nil
}

// ErrNoEntryPoint reports that an assembly is a library.
var ErrNoEntryPoint = errors.New("it is a library with no entry point; run the program that uses it")

func (h *Host) entryPoint() (*types.Method, error) {
	token := h.Main.Module().EntryPoint()
	if token.IsNil() {
		return nil, ErrNoEntryPoint
	}
	return types.Try(func() *types.Method { return h.Main.Method(token, types.Generics{}) })
}
