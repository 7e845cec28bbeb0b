package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/embed/bindgen"
)

func bindCommand() *cobra.Command {
	program := programFlags{isLibrary: true}
	var config bindgen.Config
	var output string
	cmd := &cobra.Command{
		Use:     "bind ASSEMBLY --package NAME [-o FILE]",
		Short:   "Write typed Go wrappers for an assembly's public types",
		Example: "  //go:generate vitro bind Pricing.dll --package pricing -o pricing.go",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			defer program.removeScratch()
			h, err := program.load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			path := h.Main.Module().Path()
			docs := strings.TrimSuffix(path, filepath.Ext(path)) + ".xml"
			config.Docs, err = os.ReadFile(docs)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return sdk.FileError(docs, err)
			}
			config.Assembly = h.Main
			out, err := bindgen.Generate(config)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if len(out.Skipped) > 0 {
				cmd.PrintErrf("vitro: %d members have no wrapper; the end of the file says why\n", len(out.Skipped))
			}
			if output == "" {
				_, err = cmd.OutOrStdout().Write(out.Source)
				return err
			}
			return writeGenerated(output, out.Source)
		}),
	}
	program.addFramework(cmd)
	program.addBuilding(cmd, preferRelease)
	cmd.Flags().StringVar(&config.Package, "package", "", "the Go package's `NAME`")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, and not to standard output")
	cmd.Flags().StringArrayVar(&config.Types, "type", nil, "wrap only the types that match `NAME`, which may hold *")
	cobra.CheckErr(cmd.MarkFlagRequired("package"))
	return cmd
}

// writeGenerated replaces no file but one that an earlier run wrote.
func writeGenerated(path string, source []byte) error {
	mark, _, _ := strings.Cut(string(source), "\n")
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 && !strings.Contains(string(old), mark) {
		return fmt.Errorf("%s: vitro bind did not write it, and will not replace it; name another file", path)
	}
	if err := os.WriteFile(path, source, 0o666); err != nil {
		return sdk.FileError(path, err)
	}
	return nil
}
