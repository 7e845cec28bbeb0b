package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/testing/recorded"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/check"
)

// faultMarker ends each line of a program that the checker is to report.
const faultMarker = "// <- here"

// noFinding is the "finding:" header of a lawful program.
const noFinding = "none"

type finding struct {
	Kind check.Kind
	Line int
}

// markedFindings returns what a program's header and markers expect.
func markedFindings(t *testing.T, p *recorded.Program) []finding {
	t.Helper()
	kind := check.Kind(p.Header("finding"))
	marked := []finding{}
	for index, line := range strings.Split(p.Source(), "\n") {
		if strings.HasSuffix(line, faultMarker) {
			marked = append(marked, finding{kind, index + 1})
		}
	}
	if (kind == noFinding) != (len(marked) == 0) {
		t.Fatalf("the finding is %q, but %d lines are marked", kind, len(marked))
	}
	return marked
}

// runChecked runs a program with the flags of its "check:" header, and requires the right findings and status.
func runChecked(t *testing.T, p *recorded.Program, flags ...string) recorded.Result {
	t.Helper()
	report := filepath.Join(t.TempDir(), "findings.json")
	command := []string{"vitro", "check", "--timeout=2m", "--json", report}
	command = slices.Concat(command, flags, strings.Fields(p.Header("check")), []string{sdktest.Compile(t, p.Unit())})
	result, err := p.Run(t.Context(), command...)
	must(t, err)
	var got struct{ Findings []finding }
	must(t, json.Unmarshal([]byte(readText(t, report)), &got))

	want := markedFindings(t, p)
	wantStatus := 0
	if len(want) > 0 {
		wantStatus = check.StatusFound
	}
	if diff := cmp.Diff(want, got.Findings); diff != "" || result.Status != wantStatus {
		t.Fatalf("exit status %d, want %d; findings (-want +got):\n%s\nstandard error:\n%s", result.Status, wantStatus, diff, result.Stderr)
	}
	return result
}

// TestMisuse checks each program whose "finding:" header names its fault. A lawful one must print what it does on .NET.
func TestMisuse(t *testing.T) {
	t.Parallel()
	for _, path := range programsIn(t, "misuse") {
		p := loadProgram(t, path)
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			result := runChecked(t, p, "--verify-ir")
			if p.Header("finding") == noFinding {
				must(t, p.Check(result))
			}
		})
	}
}

func TestManualShowsEachKindWrongAndRight(t *testing.T) {
	t.Parallel()
	sections := regexp.MustCompile("(?s)### `([a-z-]+)`\n.*?```csharp\n(.*?)```\n\n```csharp\n(.*?)```")
	var shown []check.Kind
	for _, section := range sections.FindAllStringSubmatch(readText(t, "../../docs/check.md"), -1) {
		kind := section[1]
		shown = append(shown, check.Kind(kind))
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			runChecked(t, recorded.FromText("wrong", "// finding: "+kind+"\n"+section[2]))
			runChecked(t, recorded.FromText("right", "// finding: none\n"+section[3]))
		})
	}
	slices.Sort(shown)
	if !slices.Equal(shown, check.Kinds()) {
		t.Errorf("the manual shows %v, want %v", shown, check.Kinds())
	}
}

func TestShippedPointersFileIsRecognized(t *testing.T) {
	t.Parallel()
	p := recorded.FromText("declared", `// finding: none
// check: --pointer-safety=strict
using System.Runtime.InteropServices;
using Vitro;

unsafe
{
    var block = (long*)NativeMemory.AllocZeroed(16);
    Pointers.DeclareReachable(block);
    Pointers.DeclareNoPointers(block, 16);
    nuint hidden = nuint.Parse(((nuint)block).ToString());
    *(long*)hidden = 7;
    Pointers.UndeclareNoPointers(block, 16);
    var safe = (long*)Pointers.UndeclareReachable((void*)hidden);
    Console.WriteLine($"{Pointers.GetPointerSafety()} {*safe}");
    NativeMemory.Free(safe);
}
`+readText(t, "../../csharp/Pointers.cs"))
	const want = "Strict 7\n"
	if got := runChecked(t, p).Stdout; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
