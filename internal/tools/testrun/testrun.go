// Package testrun runs the tests of projects and assemblies, with all of the tests' code on vitro.
//
// .NET has two test platforms. With VSTest, "dotnet test" does the work, and is told to start its test host with a stand-in for
// dotnet. A Microsoft.Testing.Platform project is a program that runs its own tests, so it is started through a stand-in too.
package testrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Config says how to run tests.
type Config struct {
	// Builder returns the one that built the projects. A test program that is built already needs none, and so no SDK.
	Builder func() (project.Builder, error)
	// StandIn returns an executable that runs an assembly on vitro, and takes dotnet's arguments too.
	StandIn func(assembly string) (string, error)
	// Launch returns the launch profile of a project that is a test program.
	Launch func(project.Project) (project.Launch, error)
	// Args are for the test platform.
	Args []string
	// IsChecked says that the stand-ins run the checker, which is slow and has work to do at exit.
	IsChecked bool
}

// The files by which an assembly's folder shows which platforms it was built for.
const (
	testHost        = "testhost.dll"
	testingPlatform = "Microsoft.Testing.Platform.dll"
)

// OfAssembly describes a test assembly whose project is not known.
func OfAssembly(path string) project.Output {
	tests := project.TestProperties{HasAdapter: true, IsApplication: hasBeside(path, testingPlatform)}
	return project.Output{Assembly: path, Version: sdk.Version{Major: sdk.Major}, Tests: tests}
}

// NeedsTestHost reports whether an assembly holds tests that only a test platform can run. Its manifest says so, where the
// folder would not: that also holds the programs that the tests refer to.
func NeedsTestHost(assembly string) bool {
	manifest, _ := os.ReadFile(strings.TrimSuffix(assembly, filepath.Ext(assembly)) + ".deps.json") // Without one it is a program.
	return strings.Contains(string(manifest), testHost+`"`)
}

func hasBeside(assembly, name string) bool {
	return sdk.CheckFile(filepath.Join(filepath.Dir(assembly), name)) == nil
}

// Run runs one suite after another, and returns the first exit status that is not zero.
func (c Config) Run(ctx context.Context, suites project.Outputs) (status int, err error) {
	var commands []*exec.Cmd
	for _, suite := range suites {
		command, err := c.commandFor(ctx, suite)
		if err != nil {
			return 0, err
		}
		commands = append(commands, command)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	for _, command := range commands {
		ending, isInterrupted, err := wait(command, signals)
		if err != nil || isInterrupted {
			return ending, err
		}
		if status == 0 {
			status = ending
		}
	}
	return status, nil
}

// wait runs a command to its end, and passes signals on to it. A terminal sends SIGINT to the command by itself.
func wait(command *exec.Cmd, signals <-chan os.Signal) (status int, isInterrupted bool, err error) {
	command.Stdin = os.Stdin
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		return 0, false, err
	}
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	var received syscall.Signal
	for {
		select {
		case s := <-signals:
			received = s.(syscall.Signal)
			if received != syscall.SIGINT {
				_ = command.Process.Signal(s) // It may just have ended.
			}
		case err := <-done:
			const signalled = 128
			switch exit, hasStatus := errors.AsType[*exec.ExitError](err); {
			case received != 0:
				return signalled + int(received), true, nil
			case !hasStatus:
				return 0, false, err
			case exit.ExitCode() < 0:
				return signalled + int(exit.Sys().(syscall.WaitStatus).Signal()), false, nil
			default:
				return exit.ExitCode(), false, nil
			}
		}
	}
}

func (c Config) commandFor(ctx context.Context, suite project.Output) (*exec.Cmd, error) {
	if suite.Version.Major == 0 || suite.Version.Major > sdk.Major {
		return nil, fmt.Errorf("%s: it targets %s, which vitro does not run", suite.Project, suite.Framework)
	}
	if err := sdk.CheckFile(suite.Assembly); err != nil {
		return nil, err
	}
	isApplication, err := runsAsApplication(suite)
	if err != nil {
		return nil, err
	}
	standIn, err := c.StandIn(suite.Assembly)
	if err != nil {
		return nil, err
	}
	if isApplication {
		return c.applicationCommand(ctx, suite, standIn)
	}
	return c.vstestCommand(ctx, suite, standIn)
}

// runsAsApplication chooses the platform. "dotnet test" obeys the current folder's global.json, and the suite may have its own.
func runsAsApplication(suite project.Output) (bool, error) {
	current, err := os.Getwd()
	if err != nil {
		return false, err
	}
	home := filepath.Dir(suite.Assembly)
	if suite.Project != "" {
		home = suite.Project.Dir()
	}
	for _, dir := range []string{current, home} {
		isChosen, err := project.ChoosesTestingPlatform(dir)
		if isChosen && !suite.Tests.IsApplication {
			err = fmt.Errorf("%s: global.json chooses Microsoft.Testing.Platform, and this is not built for it", suite.Assembly)
		}
		if isChosen || err != nil {
			return isChosen, err
		}
	}
	return suite.Tests.IsApplication && (suite.Tests.PrefersApplication || !hasBeside(suite.Assembly, testHost)), nil
}

func (c Config) applicationCommand(ctx context.Context, suite project.Output, standIn string) (_ *exec.Cmd, err error) {
	var launch project.Launch
	if suite.Project != "" {
		launch, err = c.Launch(suite.Project)
	}
	own, settings := cutAtDashes(c.Args)
	args := slices.Concat(suite.Tests.Arguments, own, settings)
	if len(args) == 0 {
		args = launch.Arguments
	}
	command := exec.CommandContext(ctx, standIn, args...)
	command.Env = append(os.Environ(), launch.Environment...)
	if suite.Run != nil {
		command.Dir = suite.Run.Dir
	}
	return command, err
}

func (c Config) vstestCommand(ctx context.Context, suite project.Output, standIn string) (*exec.Cmd, error) {
	builder, err := c.Builder()
	if err != nil {
		return nil, err
	}
	target := []string{suite.Assembly}
	if suite.Project != "" {
		target = builder.TestArguments(suite)
	}
	own, settings := cutAtDashes(c.Args)
	settings = append(slices.Clip(settings), "RunConfiguration.DotNetHostPath="+standIn)
	command, err := builder.Command(ctx, slices.Concat([]string{"test"}, target, own, []string{"--"}, settings)...)
	if err != nil {
		return nil, err
	}
	// VSTest kills its host 100 ms after the last test, which is too soon to save compiled code or to look for leaks.
	// These come first, so that the user's own settings override them.
	patience := []string{"VSTEST_TESTHOST_SHUTDOWN_TIMEOUT=3000"}
	if c.IsChecked {
		patience = []string{"VSTEST_TESTHOST_SHUTDOWN_TIMEOUT=30000", "VSTEST_CONNECTION_TIMEOUT=600"}
	}
	command.Env = append(patience, command.Env...)
	return command, nil
}

// cutAtDashes parts arguments at the first "--".
func cutAtDashes(args []string) (before, after []string) {
	if index := slices.Index(args, "--"); index >= 0 {
		return args[:index], args[index+1:]
	}
	return args, nil
}
