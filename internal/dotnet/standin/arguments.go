package standin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/app"
)

// On .NET, Environment.ProcessPath is the program's own executable or it is dotnet, and programs are written for one or the
// other. A stand-in tells which was meant by its arguments: those for dotnet begin with an assembly.

// hostOptions are those of dotnet that may come before the assembly. Each takes a value.
var hostOptions = []string{
	"--additionalprobingpath", "--additional-deps", "--depsfile", "--runtimeconfig", "--fx-version", "--roll-forward",
	"--roll-forward-on-no-candidate-fx",
}

// A dotnetCall is a command line of the form [exec] [OPTION VALUE]... ASSEMBLY [ARG...].
type dotnetCall struct {
	hasExec  bool
	options  []string
	assembly string
	args     []string
}

func parseDotnetCall(args []string) (call dotnetCall) {
	if len(args) > 0 && args[0] == "exec" {
		call.hasExec = true
		args = args[1:]
	}
	for len(args) >= 2 && slices.Contains(hostOptions, args[0]) {
		call.options = append(call.options, args[0]+"="+args[1])
		args = args[2:]
	}
	if len(args) > 0 && isAssembly(args[0]) {
		call.assembly = args[0]
		call.args = args[1:]
	}
	return call
}

func isAssembly(path string) bool {
	return slices.Contains([]string{".dll", ".exe"}, strings.ToLower(filepath.Ext(path)))
}

// Resolve says what a stand-in that is given some arguments is to run: its hosting options, a program and its arguments.
func (s StandIn) Resolve(args []string) (hosting []string, program string, programArgs []string) {
	call := parseDotnetCall(args)
	switch {
	case call.assembly == "":
	case s.isOwn(call.assembly) && call.options == nil:
		return s.Hosting, s.Program, call.args
	case s.isOwn(call.assembly), isAssembly(s.Program) && call.namesProgram():
		return call.options, call.assembly, call.args
	}
	return s.Hosting, s.Program, args
}

func (s StandIn) isOwn(assembly string) bool {
	main, _ := app.MainAssembly(s.Program) // A single file has none on disk.
	own, ownErr := os.Stat(main)
	given, givenErr := os.Stat(assembly)
	return ownErr == nil && givenErr == nil && os.SameFile(own, given)
}

// namesProgram reports whether the assembly is meant to be run, and is not a file for the program to work on.
func (c dotnetCall) namesProgram() bool {
	_, err := os.Stat(strings.TrimSuffix(c.assembly, filepath.Ext(c.assembly)) + ".runtimeconfig.json")
	return c.hasExec || c.options != nil || err == nil
}

// WithoutAssembly returns the arguments of an executable that is its own stand-in, and whose main assembly has some path.
func WithoutAssembly(args []string, main string) []string {
	if call := parseDotnetCall(args); call.assembly == main {
		return call.args
	}
	return args
}
