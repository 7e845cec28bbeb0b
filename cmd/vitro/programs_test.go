package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// TestPrograms runs each C# program in every mode, and compares what it does with what it does on .NET. That is its
// .out file, and the comments "exit:" and "stderr:" at its top. It is given "args:", and its .in file.
// One that "needs:" instructions of the processor is not interpreted.
func TestPrograms(t *testing.T) {
	sources, err := filepath.Glob("../../testdata/programs/*/*.cs")
	if err != nil || len(sources) == 0 {
		t.Fatalf("found no programs: %v", err)
	}
	// Verifying bypasses the code cache. The second mode runs the code that the first stored.
	modes := []string{"--tier=auto", "--gc-stress=5000", "--verify-ir", "--verify-ir --tier=quick", "--verify-ir --tier=optimized", "--tier=interpreter"}
	if detectsRaces() {
		modes = modes[:1]
	}
	for _, source := range sources {
		stem := strings.TrimSuffix(source, ".cs")
		t.Run(filepath.Base(filepath.Dir(stem))+"/"+filepath.Base(stem), func(t *testing.T) {
			t.Parallel()
			p := loadProgram(t, stem)
			for _, mode := range modes {
				// Those about security test what Go serves, and use much of the class library, which is slow to verify.
				if strings.Contains(stem, "/security/") && strings.HasPrefix(mode, "--verify-ir") {
					continue
				}
				if mode != "--tier=interpreter" || p.headers["needs"] == "" {
					p.check(t, mode)
				}
			}
		})
	}
}

type program struct {
	assembly      string
	headers       map[string]string
	stdin, stdout []byte
}

func loadProgram(t *testing.T, stem string) program {
	read := func(extension string) []byte {
		content, err := os.ReadFile(stem + extension)
		if err != nil && (extension != ".in" || !errors.Is(err, os.ErrNotExist)) {
			t.Fatal(err)
		}
		return content
	}
	p := program{headers: map[string]string{"exit": "0"}, stdin: read(".in"), stdout: read(".out")}
	source := read(".cs")
	name := filepath.Base(stem)
	for _, header := range regexp.MustCompile(`(?m)^// (\w+): (.*)$`).FindAllSubmatch(source, -1) {
		p.headers[string(header[1])] = string(header[2])
	}
	p.assembly = sdktest.Compile(t, csc.Unit{Name: name, Source: csc.Source{Path: name + ".cs", Text: source},
		Properties: map[string]string{"System.Globalization.Invariant": strconv.FormatBool(!strings.Contains(stem, "/culture/"))}})
	return p
}

func (p program) check(t *testing.T, mode string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args := append(strings.Fields("run "+mode), p.assembly)
	for _, arg := range regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(p.headers["args"], -1) {
		args = append(args, strings.Trim(arg, `"`))
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "vitro", args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "TZ=UTC", "LANG=C.UTF-8", "LC_ALL=C.UTF-8", "VITRO_DEBUG=1")
	cmd.Stdin = bytes.NewReader(p.stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if status := strconv.Itoa(statusOf(cmd.Run())); status != p.headers["exit"] || !strings.Contains(stderr.String(), p.headers["stderr"]) {
		t.Fatalf("%s: exit status %s, want %s with %q; standard error:\n%s", mode, status, p.headers["exit"], p.headers["stderr"], &stderr)
	}
	if diff := cmp.Diff(string(p.stdout), stdout.String()); diff != "" {
		t.Fatalf("%s: output differs (-want +got):\n%s", mode, diff)
	}
}

// statusOf is the one that a shell would show.
func statusOf(err error) int {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return 0
	case !errors.As(err, &exit):
		return -1
	case exit.Exited():
		return exit.ExitCode()
	}
	return vm.KilledBy(exit.Sys().(syscall.WaitStatus).Signal()).Status
}
