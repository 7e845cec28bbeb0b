package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

func diffCommand() *cobra.Command {
	var v viewer
	var other engine.Config
	cmd := v.command("diff [flags] PROGRAM METHOD [METHOD]", "Compare two methods, or one under two sets of flags", func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 && !cmd.Flags().Changed("other-tier") && !cmd.Flags().Changed("other-disable") {
			return errors.New("give a second METHOD, or --other-tier or --other-disable to compare the first with itself")
		}
		return cobra.RangeArgs(2, 3)(cmd, args)
	}, func(cmd *cobra.Command, args []string) error {
		first, err := v.compileOne(cmd.Context(), args[0], args[1])
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("other-tier") {
			v.config.JIT.Tier = other.Tier
		}
		if cmd.Flags().Changed("other-disable") {
			v.config.JIT.Disabled = other.Disabled
		}
		second, err := v.compileOne(cmd.Context(), args[0], args[len(args)-1])
		if err != nil {
			return err
		}
		c := v.Compare(first, second)
		if v.isJSON {
			err = printJSON(c)
		} else {
			err = printLines(comparisonLines(c))
		}
		if err == nil && !c.IsSameCode {
			return exitStatus(1)
		}
		return err
	})
	cmd.Example = "  vitro diff app.cs Player::get_Arrow Player::get_Block\n  vitro diff app.cs Program::Sum --other-disable=unroll"
	v.addCompiler(cmd, engine.Optimized)
	other.Tier, v.needsMachineCode = engine.Optimized, true
	cmd.Flags().Var((*tierFlag)(&other.Tier), "other-tier", "compile the second at this tier")
	cmd.Flags().Var((*passesFlag)(&other.Disabled), "other-disable", "compile the second with these passes off, in place of those of --disable")
	offer(cmd, "other-tier", tierNames)
	return cmd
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

func comparisonLines(c inspect.Comparison) (lines listing.Listing) {
	lines = listing.Listing{{Text: "- " + c.First, Kind: listing.Removed}, {Text: "+ " + c.Second, Kind: listing.Added}}
	part := func(name string, isSame bool, diff listing.Listing) {
		lines = append(lines, listing.Line{Text: name + ": " + map[bool]string{true: "same", false: "different"}[isSame], Kind: listing.Source})
		for i := 0; i < len(diff) && !isSame; i++ {
			diff[i].Text = map[listing.Kind]string{listing.Code: " ", listing.Added: "+", listing.Removed: "-"}[diff[i].Kind] + diff[i].Text
			lines = append(lines, diff[i])
		}
	}
	part("IL", c.IsSameIL, c.IL)
	part("machine code", c.IsSameCode, c.Code)
	return lines
}
