package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/tools/ilasm"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

func ilCommand() *cobra.Command {
	var v viewer
	var options ilasm.Options
	run := func(cmd *cobra.Command, args []string) error {
		if options.Quote || v.isJSON {
			options.Sources = &v.inspector.Sources
		}
		if len(args) == 1 {
			return v.listAssembly(cmd.Context(), args[0], options)
		}
		return v.listMethods(cmd.Context(), args[0], args[1], options)
	}
	cmd := v.command("il [flags] PROGRAM [METHOD]", "Show the IL of an assembly or of some methods", cobra.RangeArgs(1, 2), run)
	cmd.Flags().BoolVar(&options.Stack, "stack", false, "show the stack after each instruction")
	cmd.Flags().BoolVar(&options.Quote, "source", false, "show the source lines")
	cmd.Flags().BoolVar(&options.Explain, "explain", false, "say what each instruction does")
	return cmd
}

func (v *viewer) listMethods(ctx context.Context, program, pattern string, options ilasm.Options) error {
	_, methods, err := v.methods(ctx, program, pattern)
	if err != nil {
		return err
	}
	for _, m := range methods {
		lines := ilasm.Method(m.Assembly().Module(), m.Token(), options)
		if err := v.show(section{Title: lookup.Title(m), Lines: lines}, "//"); err != nil {
			return err
		}
	}
	return nil
}

// listAssembly needs no class library, unless it has C# to compile.
func (v *viewer) listAssembly(ctx context.Context, program string, options ilasm.Options) error {
	found, err := v.resolve(ctx, program)
	if err != nil {
		return err
	}
	path, err := app.MainAssembly(found.path)
	if err != nil {
		return err
	}
	module, err := metadata.Open(path)
	if err != nil {
		return err
	}
	if !v.isJSON {
		return ilasm.Assembly(module, options, printLines)
	}
	v.sections = []section{{Title: filepath.Base(path)}}
	return ilasm.Assembly(module, options, func(lines listing.Listing) error {
		v.sections[0].Lines = append(v.sections[0].Lines, lines...)
		return nil
	})
}
