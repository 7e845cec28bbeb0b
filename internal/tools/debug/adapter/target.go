package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/control"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug"
)

// A Target is a process that is debugged.
type Target struct {
	// Conn leads to its debugger. It is nil if the program runs without one.
	Conn io.ReadWriteCloser
	// command is nil unless it was launched.
	command *exec.Cmd
	isEnded atomic.Bool
}

// Descriptor is that of the connection, in a process that was launched.
const Descriptor = 3

// Start starts a command that serves the debugger on [Descriptor]. Its process must lead a group.
func Start(command *exec.Cmd) (*Target, error) {
	ours, theirs, err := linux.SocketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close() //nolint:errcheck // Nothing has been written to it.
	command.ExtraFiles = []*os.File{theirs}
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &Target{Conn: ours, command: command}, nil
}

// Wait returns the exit status of a process that was launched, as a shell would show it. It is called once.
func (t *Target) Wait() (status int, isKnown bool) {
	if t.command == nil {
		return 0, false
	}
	_ = t.command.Wait() // The state says how it ended.
	t.isEnded.Store(true)
	if s, ok := t.command.ProcessState.Sys().(syscall.WaitStatus); ok && s.Signaled() {
		return vm.KilledBy(s.Signal()).Status, true
	}
	return t.command.ProcessState.ExitCode(), true
}

// Close kills a process that was launched, with those that it has started, and detaches from any other.
func (t *Target) Close() {
	if t.command != nil && !t.isEnded.Load() {
		_ = syscall.Kill(-t.command.Process.Pid, syscall.SIGKILL) // It may just have ended.
	}
	if t.Conn != nil {
		_ = t.Conn.Close() // It has nothing to flush.
	}
}

// arguments are those of a launch or an attach. The debugger reads the rest, as [debug.Settings].
type arguments struct {
	Program string   `json:"program"`
	Args    []string `json:"args"`
	Cwd     string   `json:"cwd"`
	// Env has null for a variable to remove.
	Env map[string]*string `json:"env"`
	// Flags are those of "vitro debug".
	Flags   []string `json:"flags"`
	Check   bool     `json:"check"`
	NoDebug bool     `json:"noDebug"`
	// ProcessID is a number, which editors that let one pick it send as a string.
	ProcessID   json.Number `json:"processId"`
	RuntimeName string      `json:"runtimeName"`
}

func attach(a arguments) (*Target, error) {
	process, err := strconv.Atoi(a.ProcessID.String())
	if err != nil {
		return nil, errors.New(`an attach needs "processId", the number of a process`)
	}
	return Attach(process, a.RuntimeName)
}

// Attach connects to the debugger of a running process. The name is that of an embedded runtime, and most often "".
func Attach(process int, name string) (*Target, error) {
	conn, err := control.Dial(process, debug.ServiceFor(name))
	if err != nil {
		return nil, err
	}
	return &Target{Conn: conn}, nil
}

func (l Launcher) launch(a arguments, stdout, stderr io.Writer) (*Target, error) {
	if a.Program == "" {
		return nil, errors.New(`a launch needs "program": a project, its folder, a C# file or an assembly`)
	}
	if a.Cwd != "" {
		if info, err := os.Stat(a.Cwd); err != nil || !info.IsDir() {
			return nil, fmt.Errorf(`"cwd" is no folder: %s`, a.Cwd)
		}
	}
	command, err := l(a.commandLine()...)
	if err != nil {
		return nil, err
	}
	command.Dir = a.Cwd
	command.Env = a.environment()
	command.Stdout, command.Stderr = stdout, stderr
	command.WaitDelay = time.Second // A child of the program may keep its streams open.
	if !a.NoDebug {
		return Start(command)
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return &Target{command: command}, nil
}

// commandLine has only the names of variables, since any user can read it.
func (a arguments) commandLine() []string {
	words := []string{"debug", "--serve"}
	if a.NoDebug {
		words = []string{"debug", "--no-debugger"}
	}
	if a.Check {
		words = append(words, "--check")
	}
	for name, value := range a.Env {
		if value != nil {
			words = append(words, "--keep="+name)
		}
	}
	return slices.Concat(words, a.Flags, []string{"--file=" + a.Program, "--"}, a.Args)
}

func (a arguments) environment() []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		_, isGiven := a.Env[name]
		return isGiven
	})
	for name, value := range a.Env {
		if value != nil {
			variables = append(variables, name+"="+*value)
		}
	}
	return variables
}
