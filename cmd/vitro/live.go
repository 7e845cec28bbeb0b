package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/live"
	"github.com/vitro/vitro/internal/tools/stacks"
)

// allowsDiagnostics follows .NET's switch.
func allowsDiagnostics() bool { return os.Getenv("DOTNET_EnableDiagnostics") != "0" }

// letAsk opens a program to the commands that take a PID, and to SIGQUIT. What it returns comes before the process exits.
func letAsk(h *host.Host) (finish func()) {
	if !allowsDiagnostics() {
		return func() {}
	}
	signals.Precede(syscall.SIGQUIT, func() { printStacks(h) }, func() { h.Runtime.End(vm.KilledBy(syscall.SIGQUIT)) })
	target := &live.Target{Host: h, OwnsProcess: true}
	_, _ = live.Expose("", target) // Where the system refuses a socket, the program must still run.
	return target.AwaitProfile
}

// printStacks comes before a program is stopped, so it gives up on one whose threads cannot be.
func printStacks(h *host.Host) {
	const patience = 10 * time.Second
	if !allowsDiagnostics() {
		return
	}
	printed := make(chan error, 1)
	go func() {
		report, err := stacks.Take(h)
		if err == nil {
			err = report.Listing(new(sourcemap.Map)).Print(os.Stderr, wantsColour(os.Stderr))
		}
		printed <- err
	}()
	select {
	case err := <-printed:
		if err != nil && !errors.Is(err, vm.ErrEnded) {
			h.Runtime.Report(fmt.Sprintln("vitro: no stacks:", err))
		}
	case <-time.After(patience):
		h.Runtime.Report(fmt.Sprintln("vitro: no stacks after", patience))
	}
}

// askingFlags are those of the commands that ask a process.
type askingFlags struct{ runtime string }

func (a *askingFlags) addAsking(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.runtime, "runtime", "", "ask the runtime that a Go program has exposed as `NAME`, if it has several")
}

func parseProcess(word string) (id int, ok bool) {
	id, err := strconv.Atoi(word)
	return id, err == nil && id > 0
}

// needsProcess checks the arguments of a command that takes a PID.
func needsProcess(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New(`name one process by its id; "vitro ps" lists them`)
	}
	if _, ok := parseProcess(args[0]); !ok {
		return fmt.Errorf(`%q is no process id; "vitro ps" lists them`, args[0])
	}
	return nil
}

// dial takes an id that has been checked.
func (a *askingFlags) dial(process string) (*live.Client, error) {
	id, _ := parseProcess(process)
	return live.Dial(id, a.runtime)
}
