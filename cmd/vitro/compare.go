package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/compare"
)

func compareCommand() *cobra.Command {
	var program programFlags
	var config compare.Config
	cmd := &cobra.Command{
		Use:   "compare [flags] [PROGRAM] [ARG...]",
		Short: "Run a program at every tier, and find the method and pass that make them differ",
		Long: "Run a program at every tier, with the same arguments and input. If its output or exit status differs,\n" +
			"run it some dozens of times more, to find the method and the optimization pass at fault.",
		Example: "  vitro compare app.cs\n  vitro compare --no-interpreter app.dll first second < input.txt",
		Args:    program.needsProgram,
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			defer program.removeScratch()
			path, args := program.splitProgram(cmd, args)
			h, args, err := program.startProgram(cmd.Context(), path, args)
			if err != nil {
				return err
			}
			if _, err := host.EntryPoint(h.Main); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			assembly := program.config.App.Main
			if file := program.config.App.SingleFile; file != nil {
				assembly = file.Path
			}
			vitro, err := os.Executable()
			if err != nil {
				return err
			}
			flags := append(program.childFlags(), program.stress.flag())
			config.Timeout = program.timeout
			return compareTiers(cmd, config, func(tier compare.Tier, dir string) []string {
				return slices.Concat([]string{vitro, trialName, "--tier=" + string(tier)}, flags, []string{"--", dir, assembly}, args)
			})
		}),
	}
	endFlagsAtProgram(cmd)
	program.addFramework(cmd)
	program.addBuilding(cmd, preferRelease)
	program.addLaunching(cmd)
	program.addLimits(cmd)
	cmd.Flags().Lookup("timeout").Usage = "stop each run after this long, as in 30s"
	program.addDisable(cmd)
	cmd.Flags().BoolVar(&program.config.JIT.Verify, "verify-ir", false, "check the IR after every pass")
	program.addStress(cmd)
	cmd.Flags().Bool("no-cache", false, "changes nothing: no run reads or writes the code cache")
	cmd.Flags().BoolVar(&config.SkipsInterpreter, "no-interpreter", false, "leave out the interpreter, which is by far the slowest tier")
	return cmd
}

func compareTiers(cmd *cobra.Command, config compare.Config, command func(compare.Tier, string) []string) (err error) {
	// The runs are out of the terminal's reach, so they must be ended from here.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A reader that goes away must not keep the temporary files from being deleted.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	input := os.Stdin
	if term.IsTerminal(int(input.Fd())) {
		input = nil
		cmd.PrintErrln("vitro: standard input is a terminal, so every run gets empty input; redirect a file to give it some")
	}
	processes, err := compare.NewProcesses(command, input)
	if err != nil {
		return fmt.Errorf("the runs' output cannot be kept: %w; set TMPDIR to a folder that can be written", err)
	}
	defer func() { err = errors.Join(err, processes.Close()) }()
	config.Ran = func(run compare.Run) { _ = printLines(runLine(run)) } // The report's own printing will fail too.
	config.Searching = func(units int) {
		cmd.PrintErrf("vitro: searching %d optimized methods and loops for the cause\n", units)
	}
	report, err := compare.Compare(ctx, processes, config)
	switch {
	case ctx.Err() != nil:
		return exitStatus(128 + syscall.SIGINT)
	case err != nil:
		return err
	case report.Verdict == compare.Unfinished:
		return unfinished(report.Got.Trial, config)
	case report.Verdict == compare.Agreed && report.Expected.Ending == compare.Failed:
		return fmt.Errorf("every tier failed: %s", report.Expected.Failure)
	}
	lines, err := reportLines(report)
	err = errors.Join(err, printLines(lines))
	if err == nil && report.Verdict != compare.Agreed {
		return exitStatus(1)
	}
	return err
}

func unfinished(t compare.Trial, config compare.Config) error {
	cure := "allow more time"
	if t.Tier == compare.Interpreter {
		cure = "allow more time, or give --no-interpreter"
	}
	const format = "the tier %s was stopped after %v, as --timeout asks, and so was not compared; %s"
	return timeout{fmt.Errorf(format, t.Tier, config.Timeout, cure)}
}

const trialName = "compare-trial"

// trialCommand is the process of one of compare's runs. guideOf lets a test wrap the guide, to plant a fault.
func trialCommand(guideOf func(*compare.Guide) engine.Guide) *cobra.Command {
	var program programFlags
	cmd := &cobra.Command{
		Use: trialName + " [flags] FOLDER ASSEMBLY [ARG...]", Hidden: true, Args: cobra.MinimumNArgs(2),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			guide, err := compare.Follow(args[0])
			if err != nil {
				return err
			}
			footprint.Manage(program.config.MaxMemory)
			program.config.JIT.Guide = guideOf(guide)
			program.config.JIT.WaitsForHot = guide.WaitsForHot
			h, ending := program.load(cmd.Context(), args[1])
			if ending == nil {
				ending = runToEnd(h, args[2:], false)
			}
			failure := ending
			if errors.As(ending, new(exitStatus)) {
				failure = nil
			}
			if err := guide.End(failure); err != nil {
				return err
			}
			return ending
		}),
	}
	program.addFramework(cmd)
	program.addCompiler(cmd, engine.Auto)
	program.addLimits(cmd)
	program.addStress(cmd)
	return cmd
}

func asGuide(g *compare.Guide) engine.Guide { return g }
