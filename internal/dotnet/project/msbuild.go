package project

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // For vitro.targets.
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

//go:embed vitro.targets
var targetsText []byte

// A result is what came of running the SDK once.
type result struct {
	// log is nil if MSBuild wrote none that can be read.
	log     *buildLog
	printed []byte
	err     error
}

// run runs a command of the SDK that calls MSBuild. The caller holds the project's lock.
func (b Builder) run(ctx context.Context, p Project, args []string) result {
	logPath := b.pathFor(".binlog", p)
	defer func() { _ = os.Remove(logPath) }() // The next build would replace it.
	args = append(args, "-nologo", "-verbosity:"+cmp.Or(b.Verbosity, "quiet"), "-bl:"+logPath+";ProjectImports=None")
	command, err := b.Command(ctx, args...)
	if err != nil {
		return result{err: err}
	}
	command.Dir = p.Dir()
	var printed bytes.Buffer
	command.Stdout = &printed
	if b.Verbosity != "" {
		command.Stdout = b.Log
	}
	command.Stderr = command.Stdout
	// A build step may leave a server behind, which keeps the output open.
	command.WaitDelay = time.Second
	runErr := command.Run()
	log, logErr := readBuildLog(logPath)
	switch _, hasFailed := errors.AsType[*exec.ExitError](runErr); {
	case hasFailed:
		err = fmt.Errorf("%s does not build", p)
	case runErr != nil && !errors.Is(runErr, exec.ErrWaitDelay):
		err = fmt.Errorf("the SDK in %s cannot be run: %w", b.SDK.Root, runErr)
	case logErr != nil:
		err = fmt.Errorf("MSBuild's log of %s cannot be read: %w", p, logErr)
	}
	return result{log: log, printed: printed.Bytes(), err: err}
}

// Command returns a command of the SDK, in which projects are built as the builder builds them.
func (b Builder) Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	targets, err := b.writeTargets()
	if err != nil {
		return nil, err
	}
	// Unlike a property on the command line, one in the environment can be added to or replaced by the project.
	const hook = "CustomAfterDirectoryBuildTargets"
	if others := os.Getenv(hook); others != "" && others != targets {
		targets = others + ";" + targets
	}
	command := exec.CommandContext(ctx, b.SDK.Dotnet(), args...)
	command.Env = append(b.SDK.Environment(), hook+"="+targets, "DOTNET_NOLOGO=1")
	if b.PrefersRelease && os.Getenv("Configuration") == "" {
		command.Env = append(command.Env, "Configuration=Release")
	}
	return command, nil
}

// writeTargets returns the path of a copy of vitro.targets.
func (b Builder) writeTargets() (string, error) {
	digest := sha256.Sum256(targetsText)
	path := filepath.Join(b.Dir, fmt.Sprintf("vitro-%x.targets", digest[:6]))
	if content, _ := os.ReadFile(path); bytes.Equal(content, targetsText) {
		return path, nil
	}
	if err := sdk.ReplaceFile(path, targetsText); err != nil {
		return "", err
	}
	// MSBuild compiles a project again if one of its imports is newer than its assembly.
	longAgo := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	return path, os.Chtimes(path, longAgo, longAgo)
}

// pathFor names a file of the builder's own after a project, and whatever else its content depends on.
func (b Builder) pathFor(extension string, p Project, more ...string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", p, more))
	return filepath.Join(b.Dir, fmt.Sprintf("%x%s", digest[:12], extension))
}

// lock waits until no other process is building a project, since two builds would write the same files.
func (b Builder) lock(p Project) (unlock func(), err error) {
	file, err := os.OpenFile(b.pathFor(".lock", p), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(sdk.FileError(file.Name(), err), file.Close())
	}
	return func() { _ = file.Close() }, nil // Nothing was written to it.
}

// Escape makes text stand for itself in the value of a property.
func Escape(text string) string {
	return strings.NewReplacer("%", "%25", ";", "%3B", ",", "%2C", "$", "%24", "@", "%40", `"`, "%22").Replace(text)
}
