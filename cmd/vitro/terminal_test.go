package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

const keysSource = `
using System;
using System.Diagnostics;

Console.ReadKey(true);
Process.Start("sh", ["-c", "stty -a | grep -o -e '-*icanon'"]).WaitForExit();
System.Threading.Thread.Sleep(-1);
`

// openTerminal returns the two ends of a new one.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	open := func(name string) *os.File {
		file, err := os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	keyboard = open("/dev/ptmx")
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return keyboard, open(fmt.Sprint("/dev/pts/", number))
}

// The console turns line editing off, gives it to a child, takes it back, and leaves it on when Ctrl+C kills the program.
func TestTerminalIsLeftAsItWasFound(t *testing.T) {
	t.Parallel()
	keyboard, terminal := openTerminal(t)
	awaitEditing := func(isOn bool) {
		t.Helper()
		deadline := time.Now().Add(time.Minute)
		for {
			time.Sleep(time.Millisecond)
			settings, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
			if err != nil || time.Now().After(deadline) {
				t.Fatalf("line editing did not become %v: %v", isOn, err)
			}
			if (settings.Lflag&unix.ICANON != 0) == isOn {
				return
			}
		}
	}
	press := func(key string) {
		t.Helper()
		if _, err := keyboard.WriteString(key); err != nil {
			t.Fatal(err)
		}
	}

	p := peer{Cmd: exec.CommandContext(t.Context(), "env", "--default-signal", "vitro", sdktest.Program(t, "keys", keysSource)), t: t}
	p.Stdin = terminal
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	output, pipeErr := p.StdoutPipe()
	if err := p.Start(); err != nil || pipeErr != nil {
		t.Fatal(err, pipeErr)
	}
	p.output = bufio.NewScanner(output)
	awaitEditing(false)
	press("x")
	p.expect("icanon")
	awaitEditing(false)
	press("\x03")
	if got := p.ending(); got != "signal: interrupt" {
		t.Errorf("it ended with %q", got)
	}
	awaitEditing(true)
}
