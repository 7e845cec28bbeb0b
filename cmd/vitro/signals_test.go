package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

// signalsSource registers for the signals in its arguments, prints what a child ignores, and ends with its input.
const signalsSource = `
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.InteropServices;

var registrations = new List<PosixSignalRegistration>();
foreach (var arg in args)
{
    var signal = (PosixSignal)int.Parse(arg[1..]);
    registrations.Add(PosixSignalRegistration.Create(signal, c => { c.Cancel = arg[0] == 'c'; Console.WriteLine("heard"); }));
    if (arg[0] == 'd') registrations[^1].Dispose();
}
Process.Start("grep", "SigIgn /proc/self/status").WaitForExit();
Console.ReadLine();
GC.KeepAlive(registrations);
`

// A peer is a program that the test talks to by lines.
type peer struct {
	*exec.Cmd
	t      *testing.T
	input  io.WriteCloser
	output *bufio.Scanner
}

func startPeer(t *testing.T, command ...string) peer {
	t.Helper()
	p := peer{Cmd: exec.CommandContext(t.Context(), command[0], command[1:]...), t: t}
	input, inputErr := p.StdinPipe()
	output, outputErr := p.StdoutPipe()
	if err := p.Start(); err != nil || inputErr != nil || outputErr != nil {
		t.Fatal(err, inputErr, outputErr)
	}
	p.input = input
	p.output = bufio.NewScanner(output)
	return p
}

func (p peer) tell(line string) {
	p.t.Helper()
	if _, err := fmt.Fprintln(p.input, line); err != nil {
		p.t.Fatal(err)
	}
}

// next returns "" if there is no more output.
func (p peer) next() string {
	p.output.Scan()
	return p.output.Text()
}

func (p peer) expect(line string) {
	p.t.Helper()
	if got := p.next(); got != line {
		p.t.Fatalf("%s printed %q, want %q", p.Path, got, line)
	}
}

func (p peer) ending() string {
	_ = p.Wait() // The state says it all.
	return strings.TrimSuffix(p.ProcessState.String(), " (core dumped)")
}

func TestSignals(t *testing.T) {
	t.Parallel()
	assembly := sdktest.Program(t, "signals", signalsSource)
	type test struct {
		name, args                   string
		signal                       syscall.Signal
		isIgnored, isHeard, survives bool
	}
	tests := []test{
		{name: "no registration", signal: syscall.SIGINT},
		{name: "one that Go would dump for", signal: syscall.SIGQUIT},
		{name: "one that Go would drop", signal: syscall.SIGUSR1},
		{name: "a fault that was only sent", signal: syscall.SIGSEGV},
		{name: "not cancelled", args: "h2", signal: syscall.SIGINT, isHeard: true},
		{name: "cancelled", args: "c15", signal: syscall.SIGTERM, isHeard: true, survives: true},
		{name: "disposed", args: "d12", signal: syscall.SIGUSR2},
		{name: "under nohup", args: "h1", signal: syscall.SIGHUP, isIgnored: true, survives: true},
		{name: "broken pipe", signal: syscall.SIGPIPE, survives: true},
	}
	if isBuiltWith("CGO_ENABLED", "0") {
		tests = append(tests, test{name: "ignored", signal: syscall.SIGTERM, isIgnored: true, survives: true},
			test{name: "ignored and registered", args: "h3", signal: syscall.SIGQUIT, isIgnored: true, survives: true})
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			script := `ulimit -c 0; exec vitro "$0" ` + test.args
			ignoredSet := 1 << (syscall.SIGPIPE - 1)
			if test.isIgnored {
				script = fmt.Sprintf("trap '' %d; %s", test.signal, script)
				ignoredSet |= 1 << (test.signal - 1)
			}
			p := startPeer(t, "env", "--default-signal", "sh", "-c", script, assembly)
			// The C library keeps the signals from 32 on for itself, and make leaves one of them ignored.
			if got := p.next(); !strings.HasSuffix(got, fmt.Sprintf("%07x", ignoredSet)) {
				t.Fatalf("a child has %q, want the set %x", got, ignoredSet)
			}
			if err := p.Process.Signal(test.signal); err != nil {
				t.Fatal(err)
			}
			if test.isHeard {
				p.expect("heard")
			}
			want := "signal: " + test.signal.String()
			if test.survives {
				want = "exit status 0"
				p.tell("")
			}
			if p.output.Scan() {
				t.Errorf("it printed %q", p.output.Text())
			}
			if got := p.ending(); got != want {
				t.Errorf("it ended with %q, want %q", got, want)
			}
		})
	}
}

func TestNamedMutexIsSharedWithDotNet(t *testing.T) {
	t.Parallel()
	assembly := sdktest.Compile(t, loadProgram(t, "../../testdata/programs/threads/named_mutexes.cs").Unit())
	dotnet := sdktest.SDK(t).Dotnet()
	for _, order := range [][2]string{{"vitro", dotnet}, {dotnet, "vitro"}} {
		name := fmt.Sprint(`Global\vitro-test-`, syscall.Getpid())
		first := startPeer(t, order[0], assembly, name)
		first.expect("True")
		second := startPeer(t, order[1], assembly, name)
		second.expect("False")

		first.tell("0")
		first.expect("True")
		second.tell("20")
		second.expect("False")
		second.tell("-1")
		first.tell("release")
		first.expect("released")
		second.expect("True")

		first.tell("20")
		first.expect("False")
		first.tell("-1")
		if err := second.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		first.expect("AbandonedMutexException")
		second.ending()
		if err := first.input.Close(); err != nil || first.ending() != "exit status 0" {
			t.Errorf("%s ended with %v, %v", order[0], first.ProcessState, err)
		}
	}
}
