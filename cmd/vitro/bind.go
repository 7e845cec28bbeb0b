package main

import (
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/embed/bindgen"
	"github.com/vitro/vitro/internal/host"
)

func bindCommand() *cobra.Command {
	program := programFlags{isLibrary: true}
	var config bindgen.Config
	var output string
	var users []string
	cmd := &cobra.Command{
		Use:     "bind ASSEMBLY... --package NAME [-o FILE]",
		Short:   "Write typed Go wrappers for the public types of assemblies",
		Example: "  //go:generate vitro bind Pricing.dll --package pricing -o pricing.go",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			defer program.removeScratch()
			var err error
			config.Used, err = identifiersIn(users)
			if err != nil {
				return err
			}
			config.Libraries, err = loadLibraries(cmd.Context(), &program, args)
			if err != nil {
				return err
			}
			out, err := bindgen.Generate(config)
			if err != nil {
				return fmt.Errorf("%s: %w", strings.Join(args, ", "), err)
			}
			if len(out.Skipped) > 0 {
				cmd.PrintErrf("vitro: %d members have no wrapper; the end of the file says why\n", len(out.Skipped))
			}
			const manyCalls = 5000
			if out.Calls > manyCalls {
				cmd.PrintErrf("vitro: %d wrappers make a slow build; --used-by keeps only those that your code names\n", out.Calls)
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
	cmd.Flags().StringArrayVar(&config.Types, "type", nil, "wrap only types that match `NAME`, which may hold *, and those they need")
	cmd.Flags().StringArrayVar(&users, "used-by", nil, "write only the wrappers that the Go files in and under `PATH` name")
	cobra.CheckErr(cmd.MarkFlagRequired("package"))
	return cmd
}

// loadLibraries loads assemblies into one runtime, as a Go program would.
func loadLibraries(ctx context.Context, program *programFlags, paths []string) (all []bindgen.Library, err error) {
	var h *host.Host
	for _, path := range paths {
		found, err := program.resolve(ctx, inClassLibrary(program.framework, path))
		if err != nil {
			return nil, err
		}
		var library bindgen.Library
		if h == nil {
			h, err = program.loadResolved(found)
			if err != nil {
				return nil, err
			}
			library.Assembly = h.Main
		} else {
			library.Assembly, _, err = h.Assemblies.Load(found.path)
			if err != nil {
				return nil, err
			}
		}
		if slices.ContainsFunc(all, func(other bindgen.Library) bool { return other.Assembly == library.Assembly }) {
			return nil, fmt.Errorf("%s: the assembly %s is given twice", path, library.Assembly.Name().Name)
		}
		file := library.Assembly.Module().Path()
		docs := strings.TrimSuffix(file, filepath.Ext(file)) + ".xml"
		library.Docs, err = os.ReadFile(docs)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, sdk.FileError(docs, err)
		}
		all = append(all, library)
	}
	return all, nil
}

// inClassLibrary returns the file for a name such as System.Text.Json, and any other path as it is.
func inClassLibrary(frameworkDir, path string) string {
	if _, err := os.Stat(path); err == nil || filepath.Base(path) != path {
		return path
	}
	framework, err := sdk.FindFramework(frameworkDir)
	file := filepath.Join(framework.Dir, strings.TrimSuffix(path, ".dll")+".dll")
	if err != nil || sdk.CheckFile(file) != nil {
		return path
	}
	return file
}

// identifiersIn returns those of the Go files under some paths, but for wrappers. It is nil if there are no paths.
func identifiersIn(paths []string) (all map[string]bool, err error) {
	for _, root := range paths {
		files := 0
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
				return err
			}
			source, err := os.ReadFile(path)
			if err == nil && !bindgen.IsGenerated(source) {
				all = addIdentifiers(all, source)
				files++
			}
			return err
		})
		if err != nil {
			return nil, sdk.FileError(root, err)
		}
		if files == 0 {
			return nil, fmt.Errorf("%s: no Go file is there that could use wrappers", root)
		}
	}
	return all, nil
}

// addIdentifiers does not parse, so that code which is half written will do.
func addIdentifiers(all map[string]bool, source []byte) map[string]bool {
	if all == nil {
		all = map[string]bool{}
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind == token.IDENT {
			all[text] = true
		}
	}
	return all
}

// writeGenerated replaces no file but one that an earlier run wrote.
func writeGenerated(path string, source []byte) error {
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 && !bindgen.IsGenerated(old) {
		return fmt.Errorf("%s: vitro bind did not write it, and will not replace it; name another file", path)
	}
	if err := os.WriteFile(path, source, 0o666); err != nil {
		return sdk.FileError(path, err)
	}
	return nil
}
