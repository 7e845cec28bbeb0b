package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/base/linux/signals/inherited"
	"github.com/vitro/vitro/internal/dotnet/standin"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/tools/build"
)

func buildCommand() *cobra.Command {
	var program programFlags
	var config build.Config
	cmd := &cobra.Command{
		Use:   "build [PROGRAM] -o FILE [--bundle] [--train [-- ARG...]]",
		Short: "Make one executable that needs nothing installed",
		Example: "  vitro build hello.cs -o hello\n" +
			"  vitro build app.dll -o app --train -- typical arguments\n" +
			"  vitro build --bundle Pricing.dll -o pricing.bundle",
		Args: func(cmd *cobra.Command, args []string) error {
			if _, rest := program.splitProgram(cmd, args); len(rest) > 0 && !config.Trains {
				return errors.New("arguments after PROGRAM are for the run of --train")
			}
			return program.needsProgram(cmd, args)
		},
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			defer program.removeScratch()
			path, args := program.splitProgram(cmd, args)
			if err := refuseProgram(config.Output, path); err != nil {
				return err
			}
			program.mayBeLibrary = config.IsBundle
			found, err := program.resolve(cmd.Context(), path)
			if err != nil {
				return err
			}
			config.App, err = program.describe(found)
			if err != nil {
				return err
			}
			config.IsPublished = found.source != "" && !found.isPlain
			config.Source = string(found.source)
			config.Args = args
			config.Log = cmd.ErrOrStderr()
			return config.Run()
		}),
	}
	program.publishes = true
	program.addFramework(cmd)
	program.addBuilding(cmd, preferRelease)
	cmd.Flags().StringVarP(&config.Output, "output", "o", "", "write to `FILE`")
	cmd.Flags().BoolVar(&config.IsBundle, "bundle", false, "leave the runtime out, for a Go program's Config.Bundle")
	cmd.Flags().StringArrayVar(&config.Include, "include", nil, "add an assembly that is loaded by `NAME`, or its file")
	cmd.Flags().BoolVar(&config.IncludesAll, "include-all", false, "add all assemblies of the program and the framework")
	cmd.Flags().StringArrayVar(&config.Content, "content", nil, "add the file or folder at `PATH`, for the program to find beside itself")
	cmd.Flags().StringArrayVar(&config.Exclude, "exclude", nil, "leave out the files and folders whose name or path fits `PATTERN`")
	cmd.Flags().BoolVar(&config.Trains, "train", false, "run the program, and keep the code that it uses")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

// runBundled is all that a built executable does. Every argument is the program's.
func runBundled(payload []byte, args []string) error {
	inherited.Restore()
	footprint.Manage(0)
	b, err := bundle.Decode(payload)
	if err != nil {
		return err
	}
	executable, err := selfimage.Path()
	if err != nil {
		return fmt.Errorf("cannot find the program's own file: %w", err)
	}
	config := host.ExecutableConfig(b, filepath.Dir(executable))
	h, err := host.New(config)
	if err != nil {
		return err
	}
	return runToEnd(h, standin.WithoutAssembly(args, config.App.Main), os.Getenv("VITRO_STATS") != "")
}
