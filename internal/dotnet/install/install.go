// Package install puts a .NET SDK and ASP.NET Core into a folder of the user's: conda-forge's builds if a conda client is at
// hand, and otherwise Microsoft's archives.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// MicrosoftIndex lists Microsoft's releases of .NET 10, with the address and checksum of each archive.
const MicrosoftIndex = "https://builds.dotnet.microsoft.com/dotnet/release-metadata/10.0/releases.json"

const installByHand = "install it yourself and set DOTNET_ROOT"

// A product is something to install.
type product struct {
	title string
	// name is that of its package at conda-forge, and archive the start of the name of Microsoft's file.
	name, archive string
	// isAlone leaves out the packages that it depends on.
	isAlone bool
}

var (
	sdkProduct = product{title: "the .NET SDK", name: "dotnet-sdk", archive: "dotnet-sdk"}
	// The package of ASP.NET Core asks for exactly its own version of .NET, and would hold back the SDK's.
	webProduct = product{title: "ASP.NET Core", name: "dotnet-aspnetcore", archive: "aspnetcore-runtime", isAlone: true}
)

// Installer says where .NET comes from and where it goes.
type Installer struct {
	// Prefix is a folder that belongs to the installer: an incomplete installation there is deleted.
	Prefix string
	// Index is the address of a list of releases in the form of MicrosoftIndex.
	Index string
	// Log receives a line for each step, and the output of conda.
	Log io.Writer
	// Animate redraws the progress bar in place, as suits a terminal.
	Animate bool
}

// InstallSDK returns the SDK in the prefix, after installing one if there is none. Processes that share a prefix take turns.
func (in Installer) InstallSDK(ctx context.Context) (sdk.SDK, error) {
	lock, err := acquireLock(in.Prefix + ".lock")
	if err != nil {
		return sdk.SDK{}, fmt.Errorf("cannot install into %s: %w", in.Prefix, err)
	}
	defer func() { _ = lock.Close() }()

	roots := sdk.Roots{sdk.RootIn(in.Prefix)}
	if found, err := roots.FindSDK(); err == nil {
		return found, nil
	}
	if err := in.fetch(ctx, sdkProduct, in.Prefix); err != nil {
		return sdk.SDK{}, err
	}
	found, err := roots.FindSDK()
	if err != nil {
		return sdk.SDK{}, fmt.Errorf("what was installed in %s is not a complete .NET %d SDK; %s", in.Prefix, sdk.Major, installByHand)
	}
	return found, nil
}

// InstallWeb is InstallSDK for ASP.NET Core. It adds only the framework's own folder, whether or not the prefix has an SDK.
func (in Installer) InstallWeb(ctx context.Context) (sdk.Framework, error) {
	lock, err := acquireLock(in.Prefix + ".lock")
	if err != nil {
		return sdk.Framework{}, fmt.Errorf("cannot install into %s: %w", in.Prefix, err)
	}
	defer func() { _ = lock.Close() }()

	root := sdk.RootIn(in.Prefix)
	if found, err := (sdk.Roots{root}).FindWebFramework(); err == nil {
		return found, nil
	}
	scratch := in.Prefix + ".partial"
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := in.fetch(ctx, webProduct, scratch); err != nil {
		return sdk.Framework{}, err
	}
	fetched, err := sdk.Roots{sdk.RootIn(scratch)}.FindWebFramework()
	if err != nil {
		return sdk.Framework{}, fmt.Errorf("what was fetched does not hold ASP.NET Core %d; %s", sdk.Major, installByHand)
	}
	installed := fetched
	installed.Dir = filepath.Join(string(root), "shared", fetched.Name, filepath.Base(fetched.Dir))
	if err := errors.Join(os.RemoveAll(installed.Dir), os.MkdirAll(filepath.Dir(installed.Dir), 0o777)); err != nil {
		return sdk.Framework{}, err
	}
	return installed, os.Rename(fetched.Dir, installed.Dir)
}

// fetch replaces a prefix by one that holds a product. If that fails it leaves none.
func (in Installer) fetch(ctx context.Context, p product, prefix string) error {
	err := os.RemoveAll(prefix)
	if err != nil {
		return err
	}
	if client := condaClient(); client != "" {
		err = in.fromConda(ctx, client, p, prefix)
	} else {
		err = in.fromArchive(ctx, p, prefix)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(prefix))
	}
	return nil
}

// acquireLock waits for an exclusive lock, which lasts until the file is closed.
func acquireLock(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func condaClient() string {
	for _, name := range []string{"micromamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func (in Installer) fromConda(ctx context.Context, client string, p product, prefix string) error {
	in.logf("Installing %s from conda-forge, with %s\n", p.title, filepath.Base(client))
	command := exec.CommandContext(ctx, client, "create", "--yes", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", fmt.Sprintf("%s=%d.0", p.name, sdk.Major))
	if p.isAlone {
		command.Args = append(command.Args, "--no-deps")
	}
	if !in.Animate {
		command.Args = append(command.Args, "--quiet")
	}
	command.Stdout, command.Stderr = in.Log, in.Log
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s could not install %s: %w; see its output above, or %s", client, p.title, err, installByHand)
	}
	return nil
}

func (in Installer) logf(format string, arguments ...any) {
	_, _ = fmt.Fprintf(in.Log, format, arguments...)
}
