package main

import (
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/jit"
	"github.com/vitro/vitro/internal/vm"
)

func runCommand() *cobra.Command {
	var program programFlags
	var stress uint
	var showsStats bool
	cmd := &cobra.Command{
		Use:   "run [flags] PROGRAM [ARG...]",
		Short: "Run an assembly or a C# file",
		Long:  "Run an assembly, the launcher that the SDK built for it, or one C# file.\nEverything after PROGRAM is passed to it.",
		Args:  cobra.MinimumNArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			relaxGoCollector()
			program.config.Heap.Stress = int(stress)
			h, err := program.load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			outcome, err := h.Run(args[1:])
			if err != nil {
				return err
			}
			if showsStats {
				cmd.PrintErr(statistics(h))
			}
			if outcome.Status == vm.StatusFailed && outcome.Err != nil {
				return outcome.Err
			}
			return exitStatus(outcome.Status)
		}),
	}
	cmd.Flags().SetInterspersed(false)
	program.addFramework(cmd)
	program.addCompiler(cmd, jit.Auto)
	cmd.Flags().UintVar(&stress, "gc-stress", 0, "collect at every `N`th allocation, move all that may move, and verify the heap")
	cmd.Flags().BoolVar(&showsStats, "stats", false, "print what was compiled and collected, at exit")
	return cmd
}

// ballast is never touched, so it costs no memory. It keeps Go's collector from running over and over while a program
// starts, when nearly all that is allocated stays alive.
var ballast []byte //nolint:unused // Holding it is its use.

func relaxGoCollector() {
	percent := debug.SetGCPercent(-1)
	ballast = make([]byte, 16<<20)
	debug.SetGCPercent(percent)
}

func statistics(h *host.Host) string {
	var text strings.Builder
	code, heap := h.Engine.Stats(), h.Runtime.Heap.Stats()
	for _, tier := range []struct {
		name string
		jit.TierStats
	}{{"quick", code.Quick}, {"optimized", code.Optimized}, {"hot loops", code.Loops}} {
		fmt.Fprintf(&text, "vitro: %-12s %d methods, %d bytes of code, in %v\n", tier.name+":", tier.Methods, tier.CodeBytes, tier.Time.Round(time.Microsecond))
	}
	fmt.Fprintf(&text, "vitro: collections: %d, of which %d full; pauses %v in all, %v at most\n", heap.Collections[0], heap.Collections[2],
		heap.TotalPause.Round(time.Microsecond), heap.LongestPause.Round(time.Microsecond))
	return text.String()
}
