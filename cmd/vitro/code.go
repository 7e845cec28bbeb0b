package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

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
	const usage = "list what the optimizer did with each call, loop, bounds check and object, and why"
	cmd.Flags().BoolVar(&v.showsDecisions, "decisions", false, usage)
}

func (v *codeViewer) decisions(c *engine.Compilation) listing.Listing {
	if !v.showsDecisions {
		return nil
	}
	return v.inspector.Decisions(c.Decisions)
}

// each shows every method that the arguments name, or says why it has no code. A broken method does not hide the others.
func (v *codeViewer) each(cmd *cobra.Command, args []string, show func(*host.Host, *types.Method) error) error {
	h, methods, err := v.methods(cmd.Context(), args[0], args[1])
	if err != nil {
		return err
	}
	var failures []error
	for _, m := range methods {
		printErr, broken := types.Try(func() error {
			if obstacle := inspect.Obstacle(m); obstacle != nil {
				return v.show(section{Title: obstacle.Error()}, ";")
			}
			return show(h, m)
		})
		if broken != nil {
			failures = append(failures, fmt.Errorf("%s: %w", lookup.Title(m), broken))
		}
		if printErr != nil {
			failures = append(failures, printErr)
			break
		}
	}
	return errors.Join(failures...)
}
