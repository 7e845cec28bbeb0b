package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An asmViewer is the command asm.
type asmViewer struct {
	codeViewer
	runsFirst bool
}

func asmCommand() *cobra.Command {
	var v asmViewer
	v.needsMachineCode = true
	cmd := v.command("asm [flags] PROGRAM METHOD [--run [-- ARG...]]", "Show the machine code of a method", v.checkArgs, v.run)
	v.addFlags(cmd)
	v.addLimits(cmd)
	v.addLaunchProfile(cmd)
	cmd.Flags().BoolVar(&v.runsFirst, "run", false, "run the program first, at the tier auto, and show the code that it ended with")
	return cmd
}

func (v *asmViewer) checkArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 2 && !v.runsFirst {
		return errors.New("arguments after METHOD are for the run of --run")
	}
	return cobra.MinimumNArgs(2)(cmd, args)
}

func (v *asmViewer) run(cmd *cobra.Command, args []string) error {
	if v.runsFirst {
		return v.showAfterRun(cmd, args)
	}
	return v.each(cmd, args, func(h *host.Host, m *types.Method) error { return v.showCode(h.Engine.Inspect(m, nil)) })
}

func (v *asmViewer) showCode(c *engine.Compilation) error {
	return v.show(section{inspect.Title(c), v.inspector.Quoted(v.inspector.Assembly(c)), v.decisions(c)}, ";")
}

// showAfterRun gives the program's status, unless it has nothing to show.
func (v *asmViewer) showAfterRun(cmd *cobra.Command, args []string) error {
	v.config.JIT.KeepsCode = true
	if !cmd.Flags().Changed("tier") {
		v.config.JIT.Tier = engine.Auto
	}
	h, programArgs, err := v.startProgram(cmd.Context(), args[0], args[2:])
	if err != nil {
		return err
	}
	matcher, err := lookup.Finder{Program: h.Main}.Matcher(args[1])
	if err != nil {
		return err
	}
	stop := v.startClock(h)
	ending := runToEnd(h, programArgs, false)
	stop()
	if hasVitroFailed(ending) {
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
