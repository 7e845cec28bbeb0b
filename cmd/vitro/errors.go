package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/listing"
)

const statusUsage = 2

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

// action wraps a command's function, so that its errors count as failures and not as mistakes in the command line.
func action(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := run(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// report prints an error, and returns the exit status for it.
func report(w io.Writer, cmd *cobra.Command, err error) int {
	if k, ok := errors.AsType[killed](err); ok {
		signals.Die(k.signal)
	}
	var status exitStatus
	var internal *vm.InternalError
	var message string
	code := vm.StatusFailed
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

// hasVitroFailed reports whether a run ended by a failure of vitro, and not by the program's own doing or a timeout.
func hasVitroFailed(ending error) bool {
	return !errors.As(ending, new(exitStatus)) && !errors.As(ending, new(timeout))
}
