package csc_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func fileProgram(t *testing.T, name, text string) (csc.Unit, csc.Compiler) {
	t.Helper()
	unit, err := csc.FileProgram(filepath.Join(sdktest.Folder(t, map[string]string{name: text}), name))
	if err != nil {
		t.Fatal(err)
	}
	return unit, csc.Compiler{SDK: sdktest.SDK(t), CacheDir: filepath.Join(t.TempDir(), "a cache, of mine")}
}

func TestFileProgramOnDotnet(t *testing.T) {
	unit, compiler := fileProgram(t, "my dir, a=b/żółw; 亀.cs", "#!/usr/bin/env vitro\r\n"+`/* Licence
		#:package None */
		#:property DefineConstants=$(DefineConstants);LOUD
		#:property PublishAot=false
		using System.Text.RegularExpressions;
		#if LOUD && NET8_0_OR_GREATER
		unsafe { Console.WriteLine(new List<int> { sizeof(nint) }.Sum()); }
		#endif
		Console.WriteLine(Words.Digits().Match("ab12").Value);
		Console.WriteLine(new System.Diagnostics.StackFrame(0, true).GetFileName());
		partial class Words { [GeneratedRegex("[0-9]+")] public static partial Regex Digits(); }`)
	assembly, err := compiler.Compile(t.Context(), unit)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(compiler.SDK.Dotnet(), assembly)
	command.Env = []string{"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "LANG=C.UTF-8"}
	output, err := command.CombinedOutput()
	if want := "8\n12\n" + unit.Source.Path + "\n"; err != nil || string(output) != want {
		t.Errorf("got %q, %v; want %q", output, err, want)
	}
}

func TestCompilesOncePerContent(t *testing.T) {
	unit, compiler := fileProgram(t, "once.cs", "return 1;")
	paths := make([]string, 3)
	var builds sync.WaitGroup
	for i := range paths {
		builds.Go(func() {
			var err error
			paths[i], err = compiler.Compile(t.Context(), unit)
			if err != nil {
				t.Error(err)
			}
		})
	}
	builds.Wait()
	entries, err := os.ReadDir(filepath.Join(compiler.CacheDir, "programs"))
	if err != nil || len(entries) != 1 || paths[0] != paths[1] || paths[1] != paths[2] {
		t.Fatalf("concurrent builds gave %q and left %v, %v", paths, entries, err)
	}

	compiler.SDK.Root = "/no/compiler/here"
	if path, err := compiler.Compile(t.Context(), unit); err != nil || path != paths[0] {
		t.Errorf("the same content: got %q, %v", path, err)
	}
	unit.Source.Text = []byte("return 2;")
	if path, err := compiler.Compile(t.Context(), unit); err == nil {
		t.Errorf("other content came from the cache: %q", path)
	}
}

func TestDiagnosticsNameTheUsersFile(t *testing.T) {
	unit, compiler := fileProgram(t, "wrong.cs", "int unused;\nConsole.WriteLine(nothing);")
	_, err := compiler.Compile(t.Context(), unit)
	want := unit.Source.Path + "(2,19): error CS0103: The name 'nothing' does not exist in the current context"
	if rejection, ok := errors.AsType[*csc.Error](err); !ok || rejection.Diagnostics != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestDirectivesThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF// A note.\r\n#:package  Humanizer@2\r\n": `a.cs:2: "#:package Humanizer@2" needs MSBuild`,
		"#:sdk Microsoft.NET.Sdk.Web":                    `a.cs:1: "#:sdk Microsoft.NET.Sdk.Web" needs MSBuild`,
		"#:property Version=2.0":                         `a.cs:1: "#:property Version=2.0" needs MSBuild`,
		"#:property AssemblyName=$(User)":                `a.cs:1: "#:property AssemblyName=$(User)" needs MSBuild`,
		"#:sdk Microsoft.NET.Sdk\n#:property Nullable":   "a.cs:2: write a property as #:property NAME=VALUE",
	} {
		dir := sdktest.Folder(t, map[string]string{"a.cs": text})
		if _, err := csc.FileProgram(filepath.Join(dir, "a.cs")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
