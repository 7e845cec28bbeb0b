package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// A differ is the command diff.
type differ struct {
	viewer
	// other holds the flags for the second compilation.
	other engine.Config
}

func diffCommand() *cobra.Command {
	d := differ{other: engine.Config{Tier: engine.Optimized}}
	d.needsMachineCode = true
	cmd := d.command("diff [flags] PROGRAM METHOD [METHOD]", "Compare two methods, or one under two sets of flags", checkDiffArgs, d.run)
	cmd.Example = "  vitro diff app.cs Player::get_Arrow Player::get_Block\n  vitro diff app.cs Program::Sum --other-disable=unroll"
	d.addCompiler(cmd, engine.Optimized)
	flags := cmd.Flags()
	flags.Var((*tierFlag)(&d.other.Tier), "other-tier", "compile the second at this tier")
	flags.Var(&passesFlag{set: &d.other.Disabled}, "other-disable", "compile the second with these passes off, in place of --disable's")
	offer(cmd, "other-tier", tierNames)
	return cmd
}

func checkDiffArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 2 && !cmd.Flags().Changed("other-tier") && !cmd.Flags().Changed("other-disable") {
		return errors.New("give a second METHOD, or --other-tier or --other-disable to compare the first with itself")
	}
	return cobra.RangeArgs(2, 3)(cmd, args)
}

func (d *differ) run(cmd *cobra.Command, args []string) error {
	first, err := d.compileOne(cmd.Context(), args[0], args[1])
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("other-tier") {
		d.config.JIT.Tier = d.other.Tier
	}
	if cmd.Flags().Changed("other-disable") {
		d.config.JIT.Disabled = d.other.Disabled
	}
	second, err := d.compileOne(cmd.Context(), args[0], args[len(args)-1])
	if err != nil {
		return err
	}
	c := d.inspector.Compare(first, second)
	if d.isJSON {
		err = printJSON(c)
	} else {
		err = printLines(comparisonLines(c))
	}
	if err == nil && !c.IsSameCode {
		return exitStatus(1)
	}
	return err
}

func (v *viewer) compileOne(ctx context.Context, program, pattern string) (*engine.Compilation, error) {
	h, methods, err := v.methods(ctx, program, pattern)
	if err != nil {
		return nil, err
	}
	if len(methods) > 1 {
		const mostListed = 10
		var names []string
		for _, m := range methods[:min(len(methods), mostListed)] {
			names = append(names, lookup.Title(m))
		}
		return nil, fmt.Errorf("%q matches %d methods; name one, such as:\n  %s", pattern, len(methods), strings.Join(names, "\n  "))
	}
	if err := inspect.Obstacle(methods[0]); err != nil {
		return nil, err
	}
	return h.Engine.Inspect(methods[0], nil), nil
}

func comparisonLines(c inspect.Comparison) listing.Listing {
	titles := listing.Listing{{Text: "- " + c.First, Kind: listing.Removed}, {Text: "+ " + c.Second, Kind: listing.Added}}
	return slices.Concat(titles, diffLines("IL", c.IsSameIL, c.IL), diffLines("machine code", c.IsSameCode, c.Code))
}

var diffMarks = map[listing.Kind]string{listing.Code: " ", listing.Added: "+", listing.Removed: "-"}

func diffLines(name string, isSame bool, diff listing.Listing) listing.Listing {
	if isSame {
		return listing.Listing{{Text: name + ": same", Kind: listing.Source}}
	}
	lines := listing.Listing{{Text: name + ": different", Kind: listing.Source}}
	for _, line := range diff {
		line.Text = diffMarks[line.Kind] + line.Text
		lines = append(lines, line)
	}
	return lines
}
