package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/signals/inherited"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func runCommand() *cobra.Command {
	var program programFlags
	var sandbox sandboxFlags
	var showsStats, ignoresCache bool
	cmd := &cobra.Command{
		Use:     "run [flags] [PROGRAM] [ARG...]",
		Aliases: []string{"exec"},
		Short:   "Run a project, a C# file or an assembly",
		Long:    "Run a project or its folder, one C# file, an assembly, or an executable that the SDK made for one.\n" + programHelp,
		Example: "  vitro run\n  vitro run -c Release -- first second\n  vitro run hello.cs\n  vitro run app.dll first second",
		Args:    cobra.MatchAll(program.needsProgram, func(cmd *cobra.Command, _ []string) error { return sandbox.check(cmd) }),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			inherited.Restore()
			footprint.Manage(program.config.MaxMemory)
			if !ignoresCache {
				program.config.CacheDir, _ = sdk.CacheDir() // With no folder, code is compiled each time.
			}
			defer program.removeScratch()
			path, args := program.splitProgram(cmd, args)
			if sandbox.isOn {
				return program.runInSandbox(cmd.Context(), &sandbox, path, args)
			}
			h, args, err := program.startProgram(cmd.Context(), path, args)
			if err != nil {
				return err
			}
			stop := program.startClock(h)
			defer stop()
			return runToEnd(h, args, showsStats)
		}),
	}
	endFlagsAtProgram(cmd)
	program.addFramework(cmd)
	program.addBuilding(cmd, preferDebug)
	program.addLaunching(cmd)
	program.addHosting(cmd)
	program.addCompiler(cmd, engine.Auto)
	program.addLimits(cmd)
	program.addProcessorLimit(cmd)
	program.addStress(cmd)
	sandbox.add(cmd)
	cmd.Flags().BoolVar(&ignoresCache, "no-cache", false, "neither read nor write the code cache")
	cmd.Flags().BoolVar(&program.config.AlwaysCaches, "always-cache", false, "cache code under --tier, --disable and --verify-ir too")
	cmd.Flags().BoolVar(&showsStats, "stats", false, "print what was compiled and collected, and where the memory is, at exit")
	return cmd
}

// runToEnd always gives an error, which is or wraps an exitStatus unless vitro has failed.
func runToEnd(h *host.Host, args []string, showsStats bool) error {
	var memory footprint.Usage
	if showsStats {
		h.Runtime.BeforeEnd = func() { memory = footprint.Measure(h.Runtime) }
	}
	footprint.ExpectLoading(h.ExpectedMethods())
	finish := letAsk(h)
	defer finish()
	offerDebugger(h)
	outcome, err := h.Run(args)
	if err != nil {
		return err
	}
	if showsStats {
		_, _ = os.Stderr.WriteString(statistics(h, memory))
	}
	switch {
	case outcome.Signal != 0:
		return killed{exitStatus(outcome.Status), outcome.Signal}
	case outcome.Err == nil:
	case outcome.Status == vm.StatusFailed:
		return outcome.Err
	case outcome.Status == statusTimeout:
		return timeout{outcome.Err}
	}
	return exitStatus(outcome.Status)
}
