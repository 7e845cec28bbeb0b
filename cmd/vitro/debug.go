package main

import (
	"cmp"
	"errors"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/signals/inherited"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/check"
	"github.com/vitro/vitro/internal/tools/debug"
	"github.com/vitro/vitro/internal/tools/debug/adapter"
	"github.com/vitro/vitro/internal/tools/debug/terminal"
	"github.com/vitro/vitro/internal/typesys/types"
)

type debugRun struct {
	checkRun
	speaksDAP, checks, showsAll bool
	process                     int
	stdin, runtime              string

	// These are for the program's own process, which the command starts.
	serves, skipsDebugger bool
	// kept names the variables that the launch profile must not change.
	kept []string
}

func debugCommand() *cobra.Command {
	var d debugRun
	d.rules.Safety = check.Preferred
	cmd := &cobra.Command{
		Use:   "debug [flags] [PROGRAM] [ARG...]",
		Short: "Debug a program in the terminal, or for an editor",
		Long: "Debug a program in the terminal, with the commands of Delve. With --dap, speak the Debug Adapter Protocol to an editor.\n" +
			programHelp,
		Example: "  vitro debug app.cs first second\n  vitro debug --check app.cs\n  vitro debug --pid 4242\n  vitro debug --dap",
		Args:    d.checkArguments,
		RunE:    action(d.run),
	}
	endFlagsAtProgram(cmd)
	d.addFramework(cmd)
	d.addBuilding(cmd, preferDebug)
	d.addLaunching(cmd)
	d.addHosting(cmd)
	d.addStress(cmd)
	flags := cmd.Flags()
	flags.Lookup("configuration").Usage = "build in this `CONFIGURATION` (default Debug)"
	flags.BoolVar(&d.speaksDAP, "dap", false, "speak the Debug Adapter Protocol on the standard streams")
	flags.IntVar(&d.process, "pid", 0, "attach to the process `PID`, which runs a program on vitro")
	flags.StringVar(&d.runtime, "name", "", "with --pid, pick the runtime that a Go program has given this `NAME` in Config.Debug")
	flags.BoolVar(&d.checks, "check", false, `run under the checker of "vitro check", and stop at a finding`)
	flags.BoolVar(&d.showsAll, "all-code", false, "show the class library's frames, and step into what is marked as not the user's")
	flags.StringVar(&d.stdin, "stdin", "", "give the program `FILE` as its input")
	flags.BoolVar(&d.config.JIT.Verify, "verify-ir", false, "check the IR after every pass")
	flags.BoolVar(&d.serves, "serve", false, "")
	flags.BoolVar(&d.skipsDebugger, "no-debugger", false, "")
	flags.StringArrayVar(&d.kept, "keep", nil, "")
	for _, name := range []string{"serve", "no-debugger", "keep"} {
		cobra.CheckErr(flags.MarkHidden(name))
	}
	return cmd
}

func (d *debugRun) checkArguments(cmd *cobra.Command, args []string) error {
	switch {
	case d.speaksDAP && (len(args) > 0 || cmd.Flags().NFlag() > 1):
		return errors.New("--dap takes nothing else; the editor's configuration names the program")
	case cmd.Flags().Changed("pid") && (len(args) > 0 || d.checks || d.stdin != ""):
		return errors.New("--pid takes no PROGRAM, --check or --stdin, since that process is running")
	case d.speaksDAP, cmd.Flags().Changed("pid"):
		return nil
	}
	return d.needsProgram(cmd, args)
}

func (d *debugRun) run(cmd *cobra.Command, args []string) error {
	switch {
	case d.speaksDAP:
		return adapter.Serve(os.Stdin, os.Stdout, ownCommand)
	case d.serves, d.skipsDebugger:
		return d.runProgram(cmd, args)
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	config := terminal.Config{Open: d.launch, In: os.Stdin, Out: os.Stdout, Interrupts: interrupts}
	config.Settings.JustMyCode = new(!d.showsAll)
	if cmd.Flags().Changed("pid") {
		config.IsAttached = true
		config.Open = func() (*adapter.Target, error) { return adapter.Attach(d.process, d.runtime) }
	}
	status, err := terminal.Run(config)
	if err != nil {
		return err
	}
	return exitStatus(status)
}

// ownCommand starts vitro again, out of the reach of Ctrl+C.
func ownCommand(args ...string) (*exec.Cmd, error) {
	vitro, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(vitro, args...)
	command.SysProcAttr = linux.DependentSession()
	return command, nil
}

// launch repeats the command line in the program's own process. That shares the input only if it is a terminal, and so no list of commands.
func (d *debugRun) launch() (*adapter.Target, error) {
	command, err := ownCommand(slices.Insert(slices.Clone(os.Args[1:]), 1, "--serve")...)
	if err != nil {
		return nil, err
	}
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if term.IsTerminal(int(os.Stdin.Fd())) {
		command.Stdin = os.Stdin
	}
	return adapter.Start(command)
}

// runProgram is the part in the program's own process.
func (d *debugRun) runProgram(cmd *cobra.Command, args []string) (err error) {
	defer types.Catch(&err)
	defer d.removeScratch()
	inherited.Restore()
	footprint.Manage(0)
	var conn net.Conn
	if d.serves {
		conn, err = inheritedConnection()
		if err != nil {
			return err
		}
	}
	h, args, err := d.loadProgram(cmd, args)
	if err != nil {
		return err
	}
	if d.serves {
		d.awaitClient(h, conn)
	}
	ending := runToEnd(h, args, false)
	if !d.checks || len(d.checker.Result().Findings) == 0 {
		return ending
	}
	cmd.PrintErr(d.checker.Result().Text())
	return exitStatus(check.StatusFound)
}

// inheritedConnection moves it to a descriptor that the build and the program's children do not inherit.
func inheritedConnection() (net.Conn, error) {
	file := os.NewFile(adapter.Descriptor, "the debugger's connection")
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn, file.Close()
}

func (d *debugRun) loadProgram(cmd *cobra.Command, args []string) (*host.Host, []string, error) {
	if d.stdin != "" {
		if err := linux.ReadInputFrom(d.stdin); err != nil {
			return nil, nil, sdk.FileError(d.stdin, err)
		}
	}
	path, args := d.splitProgram(cmd, args)
	if csc.IsSource(path) {
		d.building.Configuration = cmp.Or(d.building.Configuration, "Debug")
	}
	for _, name := range d.kept {
		d.launching.environment = append(d.launching.environment, name+"="+os.Getenv(name))
	}
	if d.checks {
		d.config.NewChecker = d.newChecker
	}
	d.needsMachineCode = true
	d.config.CacheDir, _ = sdk.CacheDir() // With no folder, code is compiled each time.
	d.config.IsDebugged = d.serves
	return d.startProgram(cmd.Context(), path, args)
}

// awaitClient returns once the client has set its breakpoints.
func (d *debugRun) awaitClient(h *host.Host, conn net.Conn) {
	debugger := debug.New(h)
	if d.checks {
		d.checker.Debugger = debugger
	}
	isConfigured := make(chan struct{})
	isOver := make(chan struct{})
	go func() {
		defer close(isOver)
		debugger.Serve(conn, func() { close(isConfigured) })
	}()
	select {
	case <-isConfigured:
	case <-isOver:
		h.Runtime.End(vm.KilledBy(syscall.SIGKILL))
	}
}

// offerDebugger lets the process's own user attach to it. Until then the debugger does nothing.
func offerDebugger(h *host.Host) {
	if allowsDiagnostics() && !h.Engine.HasDebugger() && !h.Runtime.Types.IsChecked {
		_, _ = debug.New(h).Offer("") // Where the system refuses a socket, the program must still run.
	}
}
