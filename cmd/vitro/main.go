// Command vitro runs .NET programs, and shows how it compiles them.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/selfimage"
	"github.com/vitro/vitro/internal/base/signals"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/listing"
)

const statusUsage = 2

func main() {
	defer func() {
		if failure := recover(); failure != nil {
			os.Exit(report(os.Stderr, nil, vm.AsInternalError(failure)))
		}
	}()
	if payload := selfimage.Payload(); payload != nil {
		os.Exit(report(os.Stderr, nil, failure{runBundled(payload, os.Args[1:])}))
	}
	os.Exit(execute(os.Args[1:]))
}

// An exitStatus ends the command without a message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// killed ends it by the signal that ended the program.
type killed struct {
	exitStatus
	signal syscall.Signal
}

func (k killed) Unwrap() error { return k.exitStatus }

// A timeout is a program's end at --timeout.
type timeout struct{ error }

// A failure is vitro's own, as opposed to a mistake in the command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// action makes a command's function of one whose errors are failures.
func action(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := run(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func execute(args []string) int {
	root := &cobra.Command{
		Use:           "vitro",
		Short:         "vitro runs .NET 10 programs on its own compiler and collector",
		Example:       "  vitro hello.cs\n  vitro run --stats app.dll first second\n  vitro asm hello.cs 'Program::Main'",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(runCommand(), buildCommand(), bindCommand(), cacheCommand(), setupCommand(), infoCommand(), ilCommand(), irCommand(), asmCommand(), diffCommand(), profileCommand(), exploreCommand())
	root.AddCommand(checkCommand(), compareCommand(), trialCommand(asGuide))
	if namesProgram(root, args) {
		args = slices.Insert(args, 0, "run")
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	return report(os.Stderr, cmd, err)
}

// namesProgram reports whether a command line leaves out "run".
func namesProgram(root *cobra.Command, args []string) bool {
	if len(args) == 0 || slices.Contains([]string{"help", "completion", "-h", "--help", "-v", "--version"}, args[0]) ||
		strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) || slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == args[0] || c.HasAlias(args[0]) }) {
		return false
	}
	_, err := os.Stat(args[0])
	return err == nil || strings.ContainsAny(args[0], "./") || strings.HasPrefix(args[0], "-")
}

func report(w io.Writer, cmd *cobra.Command, err error) int {
	if k, ok := errors.AsType[killed](err); ok {
		signals.Die(k.signal)
	}
	var status exitStatus
	var internal *vm.InternalError
	message, code := "", vm.StatusFailed
	switch {
	case err == nil || errors.As(err, &status):
		return int(status)
	case errors.As(err, &internal) && os.Getenv("VITRO_DEBUG") != "":
		message = fmt.Sprintf("%v\n%s", err, internal.GoStack)
	case internal != nil:
		message = fmt.Sprintf("%v\nThis is a fault in vitro. Set VITRO_DEBUG=1 to see where it happened.", err)
	case errors.As(err, new(timeout)):
		message = err.Error()
		code = statusTimeout
	case errors.As(err, new(failure)):
		message = err.Error()
	default:
		message = fmt.Sprintf("%s\nSee '%s --help'.", strings.TrimSpace(err.Error()), cmd.CommandPath())
		code = statusUsage
	}
	lines := strings.Split(message, "\n")
	for i := range lines {
		lines[i] = listing.Escape(lines[i])
	}
	_, _ = fmt.Fprintln(w, "vitro:", strings.Join(lines, "\n")) // There is nowhere else to say it.
	return code
}
