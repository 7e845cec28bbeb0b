package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/check"
)

// A suspect is a program for the checker. It is given the flags of its "check:" comment, and a line that is to be reported
// ends in a marker.
type suspect struct {
	name, source string
	// kind is empty for a clean one.
	kind check.Kind
}

const faultMarker = "// <- here"

type verdict struct {
	Kind check.Kind
	Line int
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func directive(source, name string) string {
	if match := regexp.MustCompile(`(?m)^// ` + name + `: (.*)$`).FindStringSubmatch(source); match != nil {
		return match[1]
	}
	return ""
}

// judge requires the right findings and status, and returns the program's output.
func (s suspect) judge(t *testing.T, flags ...string) string {
	t.Helper()
	assembly := sdktest.Compile(t, csc.Unit{Name: s.name, Source: csc.Source{Path: s.name + ".cs", Text: []byte(s.source)},
		Generated: "global using System; global using System.Collections.Generic;", Generators: true})
	report := filepath.Join(t.TempDir(), "findings.json")
	cmd := exec.CommandContext(t.Context(), "vitro", slices.Concat([]string{"check", "--timeout=2m", "--json", report}, flags,
		strings.Fields(directive(s.source, "check")), []string{assembly})...)
	var stdout, stderr bytes.Buffer
	cmd.Dir = t.TempDir()
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	status := statusOf(cmd.Run())
	var got struct{ Findings []verdict }
	if err := json.Unmarshal([]byte(readText(t, report)), &got); err != nil {
		t.Fatal(err)
	}
	want := []verdict{}
	wantStatus := 0
	for index, line := range strings.Split(s.source, "\n") {
		if strings.HasSuffix(line, faultMarker) {
			want = append(want, verdict{s.kind, index + 1})
			wantStatus = check.StatusFound
		}
	}
	if (s.kind == "") != (len(want) == 0) {
		t.Fatalf("the kind is %q, but %d lines are marked", s.kind, len(want))
	}
	if diff := cmp.Diff(want, got.Findings); diff != "" || status != wantStatus {
		t.Fatalf("exit status %d, want %d; findings (-want +got):\n%s\nstandard error:\n%s", status, wantStatus, diff, &stderr)
	}
	return stdout.String()
}

// TestMisuse checks each program whose "finding:" comment names its fault. One with "none" must print what it does on .NET.
func TestMisuse(t *testing.T) {
	sources, err := filepath.Glob("../../testdata/misuse/*.cs")
	if err != nil || len(sources) == 0 {
		t.Fatalf("found no programs: %v", err)
	}
	for _, path := range sources {
		stem := strings.TrimSuffix(path, ".cs")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			t.Parallel()
			s := suspect{name: filepath.Base(stem), source: readText(t, path)}
			s.kind = check.Kind(directive(s.source, "finding"))
			if s.kind != "none" {
				s.judge(t, "--verify-ir")
				return
			}
			s.kind = ""
			if diff := cmp.Diff(readText(t, stem+".out"), s.judge(t, "--verify-ir")); diff != "" {
				t.Errorf("output differs (-want +got):\n%s", diff)
			}
		})
	}
}

func TestManualShowsEachKindWrongAndRight(t *testing.T) {
	sections := regexp.MustCompile("(?s)### `([a-z-]+)`\n.*?```csharp\n(.*?)```\n\n```csharp\n(.*?)```").FindAllStringSubmatch(readText(t, "../../docs/check.md"), -1)
	var shown []check.Kind
	for _, section := range sections {
		kind := check.Kind(section[1])
		shown = append(shown, kind)
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			suspect{"wrong", section[2], kind}.judge(t)
			suspect{"right", section[3], ""}.judge(t)
		})
	}
	slices.Sort(shown)
	if !slices.Equal(shown, check.Kinds()) {
		t.Errorf("the manual shows %v, want %v", shown, check.Kinds())
	}
}

func TestShippedPointersFileIsRecognized(t *testing.T) {
	t.Parallel()
	s := suspect{name: "declared", source: `// check: --pointer-safety=strict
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
` + readText(t, "../../csharp/Pointers.cs")}
	if got, want := s.judge(t), "Strict 7\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
