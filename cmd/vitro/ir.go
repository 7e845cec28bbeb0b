package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/compiler/backend"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// everyStep is the value of --after that shows the IR after each step.
const everyStep = "all"

// machineSteps are the values of --after that show the machine IR.
var machineSteps = []string{backend.SelectStep, backend.AllocateStep, backend.ArrangeStep}

// An irViewer is the command ir.
type irViewer struct {
	codeViewer
	after       string
	showsSource bool
}

func irCommand() *cobra.Command {
	var v irViewer
	names := slices.Concat([]string{everyStep, engine.ImportStep}, opt.Names(), machineSteps)
	run := func(cmd *cobra.Command, args []string) error { return v.each(cmd, args, v.showSteps) }
	cmd := v.command("ir [flags] PROGRAM METHOD", "Show the IR of a method", cobra.ExactArgs(2), run)
	v.addFlags(cmd)
	cmd.Flags().BoolVar(&v.showsSource, "source", false, "show the source lines")
	cmd.Flags().StringVar(&v.after, "after", "", "show it after the last run of `PASS`, one of: "+strings.Join(names, ", "))
	offer(cmd, "after", names)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if v.after != "" && !slices.Contains(names, v.after) {
			return fmt.Errorf("there is no pass %q; --after takes %s", v.after, strings.Join(names, ", "))
		}
		return nil
	}
	return cmd
}

func (v *irViewer) wants(step string) bool {
	return v.after == "" || v.after == everyStep || v.after == step
}

func (v *irViewer) showSteps(h *host.Host, m *types.Method) error {
	listSteps := v.inspector.Steps
	if slices.Contains(machineSteps, v.after) {
		listSteps = v.inspector.MachineSteps
	}
	steps, compiled := listSteps(h.Engine, m, v.wants)
	if len(steps) == 0 {
		return v.show(section{Title: fmt.Sprintf("%s did not run on %s", v.after, lookup.Title(m))}, ";")
	}
	if v.after != everyStep {
		steps = steps[len(steps)-1:]
	}
	for i, step := range steps {
		s := section{Title: "after " + step.Name, Lines: step.Lines}
		if v.showsSource {
			s.Lines = v.inspector.Quoted(s.Lines)
		}
		if i == len(steps)-1 {
			s.Decisions = v.decisions(compiled)
		}
		if err := v.show(s, ";"); err != nil {
			return err
		}
	}
	return nil
}
