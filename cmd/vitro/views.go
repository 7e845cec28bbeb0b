package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/inspect"
	"github.com/vitro/vitro/internal/jit"
	"github.com/vitro/vitro/internal/lookup"
	"github.com/vitro/vitro/internal/types"
)

const methodHelp = `
METHOD is Type::Name. Either may hold * as a wildcard, and may have type arguments, as in
'List<int>::Add'. A namespace and a list of parameters are optional.`

// view makes a command that prints something for each method that its arguments name.
func view(use, short string, program *programFlags, show func(*host.Host, *types.Method) string) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Long: short + ".\n" + methodHelp, Args: cobra.ExactArgs(2),
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			defer types.Catch(&err)
			defer program.removeScratch()
			h, err := program.load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			methods, err := lookup.Finder{Program: h.Main}.Methods(append(args, "*::*")[1])
			if err != nil {
				return err
			}
			var listings []string
			for _, m := range methods {
				listings = append(listings, show(h, m))
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), strings.Join(listings, "\n"))
			return err
		}),
	}
	program.addFramework(cmd)
	return cmd
}

func ilCommand() *cobra.Command {
	cmd := view("il [flags] PROGRAM [METHOD]", "Show the IL of a program or of some methods", new(programFlags),
		func(_ *host.Host, m *types.Method) string { return inspect.IL(m) })
	cmd.Args = cobra.RangeArgs(1, 2)
	return cmd
}

// compiled is view for what only a method that can run has.
func compiled(use, short string, show func(*jit.Engine, *types.Method) string) *cobra.Command {
	program := new(programFlags)
	cmd := view(use, short, program, func(h *host.Host, m *types.Method) string {
		switch {
		case m.IsOpen():
			return fmt.Sprintf("; %v is generic: name its type arguments to see its code\n", m)
		case m.IsAbstract():
			return fmt.Sprintf("; %v is abstract\n", m)
		}
		return show(h.Engine, m)
	})
	program.addCompiler(cmd, jit.Optimized)
	return cmd
}

func irCommand() *cobra.Command {
	const everyStep = "all"
	var after string
	steps := append([]string{everyStep, jit.ImportStep}, opt.Names()...)
	cmd := compiled("ir [flags] PROGRAM METHOD", "Show the IR of a method", func(engine *jit.Engine, m *types.Method) (text string) {
		engine.Inspect(m, func(step string, f *ir.Func) {
			switch after {
			case everyStep:
				text += fmt.Sprintf("; after %s\n%v\n", step, f)
			case step, "":
				text = f.String()
			}
		})
		return cmp.Or(text, fmt.Sprintf("; %s did not run on %v\n", after, m))
	})
	cmd.Flags().StringVar(&after, "after", "", "show it after the last run of `PASS`, one of: "+strings.Join(steps, ", "))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if after != "" && !slices.Contains(steps, after) {
			return fmt.Errorf("there is no pass %q; --after takes %s", after, strings.Join(steps, ", "))
		}
		return nil
	}
	return cmd
}

func asmCommand() *cobra.Command {
	return compiled("asm [flags] PROGRAM METHOD", "Show the machine code of a method", func(engine *jit.Engine, m *types.Method) string {
		return inspect.Assembly(m, engine.Inspect(m, nil))
	})
}
