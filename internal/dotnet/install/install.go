// Package install puts a .NET SDK into a folder of the user's: conda-forge's build if a conda client is at hand,
// and otherwise Microsoft's archive.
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

const installByHand = "install the SDK yourself and set DOTNET_ROOT"

// Installer says where an SDK comes from and where it goes.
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

// Install returns the SDK in the prefix, after installing one if there is none. Processes that share a prefix take turns.
func (in Installer) Install(ctx context.Context) (sdk.SDK, error) {
	lock, err := acquireLock(in.Prefix + ".lock")
	if err != nil {
		return sdk.SDK{}, fmt.Errorf("cannot install into %s: %w", in.Prefix, err)
	}
	defer func() { _ = lock.Close() }()

	roots := sdk.Roots{sdk.RootIn(in.Prefix)}
	if found, err := roots.FindSDK(); err == nil {
		return found, nil
	}
	if err := os.RemoveAll(in.Prefix); err != nil {
		return sdk.SDK{}, err
	}
	if client := condaClient(); client != "" {
		err = in.fromConda(ctx, client)
	} else {
		err = in.fromArchive(ctx)
	}
	if err != nil {
		return sdk.SDK{}, errors.Join(err, os.RemoveAll(in.Prefix))
	}
	found, err := roots.FindSDK()
	if err != nil {
		return sdk.SDK{}, fmt.Errorf("what was installed in %s is not a complete .NET %d SDK; %s", in.Prefix, sdk.Major, installByHand)
	}
	return found, nil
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

func (in Installer) fromConda(ctx context.Context, client string) error {
	in.logf("Installing conda-forge's .NET %d SDK with %s\n", sdk.Major, filepath.Base(client))
	command := exec.CommandContext(ctx, client, "create", "--yes", "--prefix", in.Prefix,
		"--override-channels", "--channel", "conda-forge", fmt.Sprintf("dotnet-sdk=%d.0", sdk.Major))
	if !in.Animate {
		command.Args = append(command.Args, "--quiet")
	}
	command.Stdout, command.Stderr = in.Log, in.Log
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s could not install the SDK: %w; see its output above, or %s", client, err, installByHand)
	}
	return nil
}

func (in Installer) logf(format string, arguments ...any) {
	_, _ = fmt.Fprintf(in.Log, format, arguments...)
}
