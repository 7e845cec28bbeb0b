package host

import (
	"io"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Config says what to run, and how.
type Config struct {
	App  *app.App
	JIT  engine.Config
	Heap gc.Config
	// Bundle, if not nil, holds the App's files and its code. It takes more code if IsBuilding is set.
	Bundle     *bundle.Bundle
	IsBuilding bool
	// Overlay, if not nil, shows some of the Bundle's files in the system's folders.
	Overlay *platform.Overlay
	// Shared, if not nil, takes the place of App and Bundle. The runtime then starts with no program.
	Shared *Shared
	// Supplier is nil unless the process is a sandbox.
	Supplier Supplier
	// CacheDir is vitro's cache folder, or "" to keep no code on disk.
	CacheDir string
	// AlwaysCaches keeps code at any tier, with passes disabled and with the IR verified. JIT must set nothing else.
	AlwaysCaches bool
	// Environment holds variables as NAME=VALUE.
	Environment []string
	// OwnVariables are more of them, which child processes do not inherit.
	OwnVariables []string
	// Self, if not nil, starts the program again.
	Self platform.Self
	// Stderr receives the reports of crashes.
	Stderr io.Writer
	// Grants, if not nil, confines the runtime.
	Grants *platform.Grants
	// MaxMemory and MaxThreads are zero for no limit.
	MaxMemory, MaxThreads int
	// IsDebugged says that a debugger will be there from the start. The program then keeps no optimized code and no journal.
	IsDebugged bool
	// NewChecker, if not nil, returns the checker to run the program under.
	NewChecker func(rt *vm.Runtime, e *engine.Engine, frameworkDir string) (engine.Checker, error)
}

// MinMemory is the least limit under which a program can start.
const MinMemory = 2 << 20
