package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Run runs the program's entry point, and returns how the runtime ended.
func (h *Host) Run(args []string) (vm.Outcome, error) {
	main, err := EntryPoint(h.Main)
	if err != nil {
		return vm.Outcome{}, fmt.Errorf("%s: %w", h.app.Main, err)
	}
	defer h.SaveCode()
	var hasHooks bool
	h.properties, hasHooks = app.WithStartupHooks(h.properties, os.Getenv("DOTNET_STARTUP_HOOKS"))
	return h.run(func(t *vm.Thread) {
		t.Loading(func() { main.Signature() })
		h.Program.RunMain(t, main, args, hasHooks)
	})
}

// Rehearse does all that Run does but call the entry point, so that the code for it is compiled.
func (h *Host) Rehearse() error {
	outcome, err := h.run(func(t *vm.Thread) {
		h.Program.SetCommandLine(t, h.Main, nil)
		// The console looks up the encoding that the locale names, behind more branches than a walk follows.
		lookUp := t.Types.CoreMethod(contract.EncodingGetEncoding)
		t.Call(lookUp, t.CallCore(contract.StringToLowerInvariant, t.Objects.NewString("UTF-8").Addr()))
		h.Program.Shutdown(t)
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
	defer h.system.RestoreTerminal()
	defer h.NamedMutexes.Exit()
	outcome := h.Runtime.Wait()
	if outcome.Err == nil && outcome.Signal == 0 {
		h.libc.Flush()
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
	h.Library.Program.Start(t, names, values)
	// A program that runs for long is often ended by a signal.
	const startUp = 10 * time.Second
	h.earlySave = time.AfterFunc(startUp, func() {
		defer h.Runtime.EndOnPanic()
		h.SaveCode()
	})
}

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

// Close waits for the threads of a runtime that has ended, and frees all that it has. A runtime that is not confined may
// have threads that never leave the system.
func (h *Host) Close() error {
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		h.system.Disconnect()
		select {
		case <-h.Runtime.Drain():
			return h.free()
		case <-time.After(pause):
		}
	}
}

// IsWriting reports whether Close would have to wait for one of the granted writers.
func (h *Host) IsWriting() bool { return h.system.IsWriting() }

// free copes with a host that is only partly made.
func (h *Host) free() (err error) {
	if h.earlySave != nil {
		h.earlySave.Stop()
	}
	if h.Engine != nil {
		err = h.Engine.Close()
	}
	err = errors.Join(err, h.closeCache())
	if h.Runtime != nil {
		h.cryptography.Close()
		err = errors.Join(err, h.NamedMutexes.Close(), h.system.Close(), h.Runtime.Close())
	}
	if h.checker != nil {
		err = errors.Join(err, h.checker.Close())
	}
	if h.universe != nil {
		for _, a := range h.universe.Assemblies() {
			err = errors.Join(err, a.Module().Close())
		}
	}
	return err
}
