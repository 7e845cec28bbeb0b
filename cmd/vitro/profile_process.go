package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// processFlags are those of "profile" for a program that is already running.
type processFlags struct {
	askingFlags
	process string
	seconds float64
}

func (p *profileRun) addProcess(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.running.process, "pid", "", "sample the running process `PID`, in place of a PROGRAM")
	cmd.Flags().Float64Var(&p.running.seconds, "seconds", 10, "with --pid, sample for `N` seconds, or until Ctrl+C")
}

// checkArguments refuses what has no meaning for a process that has started, or has one only there.
func (p *profileRun) checkArguments(cmd *cobra.Command, args []string) (err error) {
	const mostSeconds = 3600
	switch flags := cmd.Flags(); {
	case !flags.Changed("pid") && flags.Changed("seconds"):
		return errors.New("--seconds goes with --pid; --timeout stops a PROGRAM")
	case !flags.Changed("pid"):
		return p.needsProgram(cmd, args)
	case len(args) > 0:
		return errors.New("--pid takes the place of PROGRAM")
	case flags.Changed("alloc"):
		return errors.New(`allocations are counted only from a program's start; "vitro heap" shows what a running one has`)
	case !(p.running.seconds > 0 && p.running.seconds <= mostSeconds):
		return fmt.Errorf("--seconds must be above 0, and at most %d", mostSeconds)
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains([]string{"pid", "seconds", "cpu", "output", "json", "top"}, f.Name) {
			err = fmt.Errorf("--%s does not go with --pid", f.Name)
		}
	})
	return errors.Join(err, needsProcess(cmd, []string{p.running.process}))
}

func (p *profileRun) runOnProcess(cmd *cobra.Command) error {
	if err := prepareOutputs("", &p.output, &p.jsonFile); err != nil {
		return err
	}
	client, err := p.running.dial(p.running.process)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.StartProfile(); err != nil {
		return err
	}
	ctx, stopListening := signal.NotifyContext(cmd.Context(), endingSignals...)
	defer stopListening()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.running.seconds*float64(time.Second)))
	defer cancel()
	// A process that does not answer must not make the command deaf.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stopListening) })
	cmd.PrintErrf("vitro: sampling process %s for %g s, or until Ctrl+C\n", p.running.process, p.running.seconds)
	taken, err := client.AwaitProfile(ctx.Done())
	if err != nil {
		return err
	}
	return p.writeFiles(taken.Report, taken.Pprof)
}
