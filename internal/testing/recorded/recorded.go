// Package recorded reads C# programs whose behaviour on .NET has been recorded, and runs them on either runtime.
//
// A program is NAME.cs. Beside it, NAME.out holds its standard output on .NET, and NAME.in its standard input, if it
// has any. Comments at the start of a line, called headers, say the rest:
//
//	// args: first "two words"    its arguments
//	// exit: 3                    its exit status, if that is not 0
//	// stderr: some text          what its standard error must contain
//	// globalization: culture     it runs with cultures, and not in the invariant mode
//	// library: NAME.c            it loads libNAME.so, which is compiled from the file beside it
//	// libc: WHAT                  it uses the C library, and so is also run on vitro's own
//	// needs: x86 vectors         it uses instructions that the interpreter lacks
//	// unstressed: WHY            it depends on when collections happen, so none are forced
//	// uncounted: WHY             its process ends before the runtime can print how often it collected
//	// broad: WHAT                it uses much of the class library, which is then also optimized for it alone
//	// finding: KIND              it is a program for the checker, which reports that kind, or "none"
//	// check: FLAGS               the checker's flags
package recorded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/dotnet/csc"
)

// A Program is a C# file with its input.
type Program struct {
	// Name is that of the file, without its extension.
	Name   string
	stem   string
	source []byte
	stdin  []byte
}

// Load reads the program at the path of a .cs file.
func Load(path string) (*Program, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(path, ".cs")
	stdin, err := os.ReadFile(stem + ".in")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &Program{Name: filepath.Base(stem), stem: stem, source: source, stdin: stdin}, nil
}

// FromText returns a program that has no files.
func FromText(name, source string) *Program { return &Program{Name: name, source: []byte(source)} }

// Source returns the C#.
func (p *Program) Source() string { return string(p.source) }

// OutputFile returns the path of the recorded output.
func (p *Program) OutputFile() string { return p.stem + ".out" }

// Header returns the value of a header, or "".
func (p *Program) Header(name string) string {
	for line := range strings.Lines(p.Source()) {
		if value, ok := strings.CutPrefix(line, "// "+name+":"); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

var argument = regexp.MustCompile(`"[^"]*"|\S+`)

func (p *Program) args() []string {
	args := argument.FindAllString(p.Header("args"), -1)
	for i, arg := range args {
		args[i] = strings.Trim(arg, `"`)
	}
	return args
}

// Unit says how the program is compiled.
func (p *Program) Unit() csc.Unit {
	unit := csc.Unit{Name: p.Name, Source: csc.Source{Path: p.Name + ".cs", Text: p.source}}
	if p.Header("finding") != "" {
		unit.Generated = "global using System; global using System.Collections.Generic;"
		unit.Generators = true
		return unit
	}
	isInvariant := p.Header("globalization") != "culture"
	unit.Generators = p.Header("library") != ""
	unit.Properties = map[string]string{"System.Globalization.Invariant": strconv.FormatBool(isInvariant)}
	return unit
}

// A Result is what one run did.
type Result struct {
	Stdout, Stderr string
	// Status is the one that a shell would show.
	Status int
	// Elapsed is the time on the clock, and PeakMemory the most bytes that were resident.
	Elapsed    time.Duration
	PeakMemory int
}

// Run runs a command that ends with the program's assembly, such as "dotnet NAME.dll", in an empty folder and with a
// fixed locale and time zone. It fails only if the command cannot be started.
func (p *Program) Run(ctx context.Context, command ...string) (Result, error) {
	dir, err := os.MkdirTemp("", "vitro-program-")
	if err != nil {
		return Result{}, err
	}
	if err := p.compileLibrary(ctx, dir); err != nil {
		return Result{}, errors.Join(err, os.RemoveAll(dir))
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], p.args())...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "TZ=UTC", "LANG=C.UTF-8", "LC_ALL=C.UTF-8", "VITRO_DEBUG=1")
	if p.Header("library") != "" {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+dir)
	}
	cmd.Stdin = bytes.NewReader(p.stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	began := time.Now()
	err = cmd.Run()
	elapsed := time.Since(began)
	if cmd.ProcessState == nil {
		return Result{}, errors.Join(err, os.RemoveAll(dir))
	}
	kilobytes := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	result := Result{stdout.String(), stderr.String(), StatusOf(err), elapsed, int(kilobytes) << 10}
	return result, os.RemoveAll(dir)
}

// compileLibrary puts the program's library in a folder, if it has one.
func (p *Program) compileLibrary(ctx context.Context, dir string) error {
	source := p.Header("library")
	if source == "" {
		return nil
	}
	return CompileC(ctx, filepath.Join(filepath.Dir(p.stem), source), dir)
}

// CompileC compiles NAME.c to libNAME.so in a folder.
func CompileC(ctx context.Context, source, dir string) error {
	library := filepath.Join(dir, "lib"+strings.TrimSuffix(filepath.Base(source), ".c")+".so")
	output, err := exec.CommandContext(ctx, "gcc", "-O1", "-shared", "-fPIC", "-pthread", "-o", library, source).CombinedOutput()
	if err != nil {
		return fmt.Errorf("compiling %s: %w\n%s", source, err, output)
	}
	return nil
}

// StatusOf returns the status that a shell would show for a command's error, or -1 if the command did not start.
func StatusOf(err error) int {
	const killedBySignal = 128
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return 0
	case !hasRun:
		return -1
	case exit.Exited():
		return exit.ExitCode()
	}
	return killedBySignal + int(exit.Sys().(syscall.WaitStatus).Signal())
}

// CheckHeaders says how a run differs from the headers "exit:" and "stderr:", or returns nil.
func (p *Program) CheckHeaders(r Result) error {
	status := p.Header("exit")
	if status == "" {
		status = "0"
	}
	if strconv.Itoa(r.Status) != status {
		return fmt.Errorf(`exit status %d, but "// exit:" expects %s; standard error:`+"\n%s", r.Status, status, r.Stderr)
	}
	if text := p.Header("stderr"); !strings.Contains(r.Stderr, text) {
		return fmt.Errorf(`"// stderr:" expects %q; standard error:`+"\n%s", text, r.Stderr)
	}
	return nil
}

// Check says how a run differs from the headers and the recorded output, or returns nil.
func (p *Program) Check(r Result) error {
	if err := p.CheckHeaders(r); err != nil {
		return err
	}
	want, err := os.ReadFile(p.OutputFile())
	if err != nil {
		return fmt.Errorf(`%w; "make record FILE=..." writes it`, err)
	}
	if diff := cmp.Diff(string(want), r.Stdout); diff != "" {
		return fmt.Errorf("the output differs (-.NET +this run):\n%s", diff)
	}
	return nil
}
