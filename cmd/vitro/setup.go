package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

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
		Short: "Find a .NET 10 SDK and ASP.NET Core, or install them for this user",
		Args:  cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			found, err := findOrInstall(cmd, sdk.Roots.FindSDK, install.Installer.InstallSDK)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), ".NET SDK %s is ready in %s\n", found.Version, found.Root); err != nil {
				return err
			}
			web, err := findOrInstall(cmd, sdk.Roots.FindWebFramework, install.Installer.InstallWeb)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "ASP.NET Core %s is ready in %s\n", web.Version, web.Dir)
			return err
		}),
	}
}

func findOrInstall[T sdk.SDK | sdk.Framework](cmd *cobra.Command, find func(sdk.Roots) (T, error),
	fetch func(install.Installer, context.Context) (T, error)) (T, error) {
	found, err := find(sdk.DefaultRoots())
	if !errors.Is(err, sdk.ErrNotFound) {
		return found, err
	}
	installer := install.Installer{Index: install.MicrosoftIndex, Log: cmd.ErrOrStderr(), Animate: term.IsTerminal(int(os.Stderr.Fd()))}
	installer.Prefix, err = sdk.InstallPrefix()
	if err != nil {
		return found, err
	}
	return fetch(installer, cmd.Context())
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
			var text strings.Builder
			row := func(name, value string) { fmt.Fprintf(&text, "%-11s %s\n", name+":", value) }
			row("version", version()+", "+runtime.Version())
			row("framework", or(framework.Dir, frameworkErr))
			row("ASP.NET", describeWeb(framework))
			row("SDK", or(found.Dir, sdkErr))
			row("processor", describeProcessor())
			row("cache", or(describeCache(cache), cacheErr))
			_, err := io.WriteString(cmd.OutOrStdout(), text.String())
			return err
		}),
	}
	program.addFramework(cmd)
	return cmd
}

// describeWeb returns the folder of the ASP.NET Core that programs get on a class library, or what to do for lack of one.
func describeWeb(classLibrary sdk.Framework) string {
	if web, ok := classLibrary.Sibling(sdk.WebFrameworkName, func(sdk.Version) bool { return true }); ok {
		return web.Dir
	}
	return `not installed; run "vitro setup" to install it`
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
