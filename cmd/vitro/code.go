package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A codeViewer shows what the compiler makes.
type codeViewer struct {
	viewer
	showsDecisions bool
}

func (v *codeViewer) addFlags(cmd *cobra.Command) {
	v.addCompiler(cmd, engine.Optimized)
	cmd.Flags().BoolVar(&v.showsDecisions, "decisions", false, "list what the optimizer did with each call, loop, bounds check and object, and why")
}

func (v *codeViewer) decisions(c *engine.Compilation) listing.Listing {
	if !v.showsDecisions {
		return nil
	}
	return v.Decisions(c.Decisions)
}

// each shows something for each method that has code, and a line for each other. One that is broken costs only itself.
func (v *codeViewer) each(cmd *cobra.Command, args []string, show func(*host.Host, *types.Method) error) error {
	h, methods, err := v.methods(cmd.Context(), args[0], args[1])
	var failures []error
	for i := 0; i < len(methods) && err == nil; i++ {
		m := methods[i]
		if obstacle := inspect.Obstacle(m); obstacle != nil {
			err = v.show(section{Title: obstacle.Error()}, ";")
			continue
		}
		var failure error
		err, failure = types.Try(func() error { return show(h, m) })
		if failure != nil {
			failures = append(failures, fmt.Errorf("%s: %w", lookup.Title(m), failure))
		}
	}
	return errors.Join(append(failures, err)...)
}

func irCommand() *cobra.Command {
	const everyStep = "all"
	var v codeViewer
	var after string
	var quotes bool
	names := append([]string{everyStep, engine.ImportStep}, opt.Names()...)
	cmd := v.command("ir [flags] PROGRAM METHOD", "Show the IR of a method", cobra.ExactArgs(2), func(cmd *cobra.Command, args []string) error {
		return v.each(cmd, args, func(h *host.Host, m *types.Method) (err error) {
			steps, compiled := v.Steps(h.Engine, m, func(step string) bool { return after == "" || after == everyStep || after == step })
			if len(steps) == 0 {
				return v.show(section{Title: fmt.Sprintf("%s did not run on %s", after, lookup.Title(m))}, ";")
			}
			if after != everyStep {
				steps = steps[len(steps)-1:]
			}
			for i := 0; i < len(steps) && err == nil; i++ {
				s := section{Title: "after " + steps[i].Name, Lines: steps[i].Lines}
				if quotes {
					s.Lines = v.Quoted(s.Lines)
				}
				if i == len(steps)-1 {
					s.Decisions = v.decisions(compiled)
				}
				err = v.show(s, ";")
			}
			return err
		})
	})
	v.addFlags(cmd)
	cmd.Flags().BoolVar(&quotes, "source", false, "show the source lines")
	cmd.Flags().StringVar(&after, "after", "", "show it after the last run of `PASS`, one of: "+strings.Join(names, ", "))
	offer(cmd, "after", names)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if after != "" && !slices.Contains(names, after) {
			return fmt.Errorf("there is no pass %q; --after takes %s", after, strings.Join(names, ", "))
		}
		return nil
	}
	return cmd
}

func asmCommand() *cobra.Command {
	var v codeViewer
	var runs bool
	v.needsMachineCode = true
	cmd := v.command("asm [flags] PROGRAM METHOD [--run [-- ARG...]]", "Show the machine code of a method", func(cmd *cobra.Command, args []string) error {
		if len(args) > 2 && !runs {
			return errors.New("arguments after METHOD are for the run of --run")
		}
		return cobra.MinimumNArgs(2)(cmd, args)
	}, func(cmd *cobra.Command, args []string) error {
		if runs {
			return v.showAfterRun(cmd, args)
		}
		return v.each(cmd, args, func(h *host.Host, m *types.Method) error { return v.showCode(h.Engine.Inspect(m, nil)) })
	})
	v.addFlags(cmd)
	v.addLimits(cmd)
	cmd.Flags().BoolVar(&runs, "run", false, "run the program first, at the tier auto, and show the code that it ended with")
	return cmd
}

func (v *codeViewer) showCode(c *engine.Compilation) error {
	return v.show(section{inspect.Title(c), v.Quoted(v.Assembly(c)), v.decisions(c)}, ";")
}

// showAfterRun gives the program's status, unless it has nothing to show.
func (v *codeViewer) showAfterRun(cmd *cobra.Command, args []string) error {
	v.config.JIT.KeepsCode = true
	if !cmd.Flags().Changed("tier") {
		v.config.JIT.Tier = engine.Auto
	}
	h, err := v.load(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	matcher, err := lookup.Finder{Program: h.Main}.Matcher(args[1])
	if err != nil {
		return err
	}
	stop := v.startClock(h)
	ending := runToEnd(h, args[2:], false)
	stop()
	if !errors.As(ending, new(exitStatus)) && !errors.As(ending, new(timeout)) {
		return ending
	}
	shown := slices.DeleteFunc(h.Engine.Current(), func(c *engine.Compilation) bool { return !matcher.Matches(c.Method) })
	for _, c := range shown {
		if err := v.showCode(c); err != nil {
			return err
		}
	}
	if len(shown) > 0 {
		return ending
	}
	if _, err := (lookup.Finder{Program: h.Main}).Methods(args[1]); err != nil {
		return err
	}
	return fmt.Errorf("%s has no code of its own: it never ran, or only inlined in its callers", args[1])
}
