package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/dotnet/install"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/runtime/engine/native"
)

func setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Find a .NET 10 SDK, or install one for this user",
		Args:  cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			found, err := sdk.DefaultRoots().FindSDK()
			if errors.Is(err, sdk.ErrNotFound) {
				installer := install.Installer{Index: install.MicrosoftIndex, Log: cmd.ErrOrStderr()}
				installer.Animate = term.IsTerminal(int(os.Stderr.Fd()))
				installer.Prefix, err = sdk.InstallPrefix()
				if err != nil {
					return err
				}
				found, err = installer.Install(cmd.Context())
			}
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), ".NET SDK %s is ready in %s\n", found.Version, found.Root)
			return err
		}),
	}
}

func infoCommand() *cobra.Command {
	var program programFlags
	cmd := &cobra.Command{
		Use:   "info",
		Short: "Show the version, the .NET in use, processor features and the cache",
		Args:  cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			framework, frameworkErr := sdk.FindFramework(program.framework)
			found, sdkErr := sdk.DefaultRoots().FindSDK()
			cache, cacheErr := sdk.CacheDir()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "version:    %s, %s\nframework:  %s\nSDK:        %s\nprocessor:  %s\ncache:      %s\n",
				version(), runtime.Version(), or(framework.Dir, frameworkErr), or(found.Dir, sdkErr), describeProcessor(),
				or(describeCache(cache), cacheErr))
			return err
		}),
	}
	program.addFramework(cmd)
	return cmd
}

func describeProcessor() string {
	if !native.IsAvailable {
		return runtime.GOARCH + ", which has no JIT: programs are interpreted"
	}
	return amd64.HostFeatures().String()
}

func or(value string, err error) string {
	if err != nil {
		return err.Error()
	}
	return value
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
