package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Run runs the program's entry point, and returns how the runtime ended.
func (h *Host) Run(args []string) (vm.Outcome, error) {
	main, err := EntryPoint(h.Main)
	if err != nil {
		return vm.Outcome{}, fmt.Errorf("%s: %w", h.Assemblies.app.Main, err)
	}
	defer h.SaveCode()
	var hasHooks bool
	h.properties, hasHooks = app.WithStartupHooks(h.properties, os.Getenv("DOTNET_STARTUP_HOOKS"))
	return h.run(func(t *vm.Thread) {
		t.Loading(func() { main.Signature() })
		h.Core.Program.RunMain(t, main, args, hasHooks)
	})
}

// Rehearse does all that Run does but call the entry point, so that the code for it is compiled.
func (h *Host) Rehearse() error {
	outcome, err := h.run(func(t *vm.Thread) {
		h.Core.Program.SetCommandLine(t, h.Main, nil)
		// The console looks up the encoding that the locale names. A build's walk of the calls does not get that deep.
		lookUp := t.Types.CoreMethod(contract.EncodingGetEncoding)
		t.Call(lookUp, t.CallCore(contract.StringToLowerInvariant, t.Objects.NewString("UTF-8").Word()))
		h.Core.Program.Shutdown(t)
	})
	return cmp.Or(err, outcome.Err)
}

func (h *Host) run(body func(*vm.Thread)) (vm.Outcome, error) {
	err := h.Runtime.Threads.New().Start(0, func(t *vm.Thread) {
		h.Start(t)
		body(t)
	})
	if err != nil && !h.Runtime.IsEnded() {
		return vm.Outcome{}, err
	}
	defer h.libraries.system.RestoreTerminal()
	defer h.Core.NamedMutexes.Exit()
	outcome := h.Runtime.Wait()
	if outcome.Err == nil && outcome.Signal == 0 {
		h.libraries.libc.Flush()
		h.Engine.AwaitLoops()
	}
	return outcome, nil
}

// Start prepares the class library. It must be the first thing that the first thread does.
func (h *Host) Start(t *vm.Thread) {
	var names, values []string
	for _, property := range h.properties {
		names = append(names, property.Name)
		values = append(values, property.Value)
	}
	h.Core.Program.Start(t, names, values)
	h.code.scheduleSave(h.Runtime)
}

// ExpectedMethods returns how many methods the program called in its last run, or zero.
func (h *Host) ExpectedMethods() int { return h.code.expected }

// SaveCode writes the code that has been compiled since it was last called.
func (h *Host) SaveCode() { h.code.save() }

// ErrNoEntryPoint reports that an assembly is a library.
var ErrNoEntryPoint = errors.New("it is a library with no entry point; run the program that uses it")

// EntryPoint returns an assembly's Main.
func EntryPoint(a *types.Assembly) (*types.Method, error) {
	token := a.Module().EntryPoint()
	if token.IsNil() {
		return nil, ErrNoEntryPoint
	}
	return types.Try(func() *types.Method { return a.Method(token, types.Generics{}) })
}
