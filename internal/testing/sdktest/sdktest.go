// Package sdktest gives tests the installed .NET and assemblies compiled from C#.
//
// Without an SDK its functions fail the test: one that is skipped would prove nothing.
package sdktest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Framework returns the installed class library.
func Framework(t testing.TB) sdk.Framework {
	t.Helper()
	framework, err := sdk.DefaultRoots().FindFramework()
	if err != nil {
		t.Fatal(err)
	}
	return framework
}

// Assembly returns the path of a class library assembly, given its simple name.
func Assembly(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Framework(t).Dir, name+".dll")
}

// SDK returns the installed SDK.
func SDK(t testing.TB) sdk.SDK {
	t.Helper()
	found, err := sdk.DefaultRoots().FindSDK()
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// WebRoot returns an installation that has both the SDK and ASP.NET Core. Where those lie apart, it is a folder of links.
func WebRoot(t testing.TB) string {
	t.Helper()
	root := SDK(t).Root
	if _, err := (sdk.Roots{root}).FindWebFramework(); err == nil {
		return string(root)
	}
	web, err := sdk.DefaultRoots().FindWebFramework()
	if err != nil {
		t.Fatal(err)
	}
	joined := t.TempDir()
	err = os.Mkdir(filepath.Join(joined, "shared"), 0o777)
	err = errors.Join(err, os.Symlink(filepath.Dir(web.Dir), filepath.Join(joined, "shared", web.Name)))
	for _, name := range []string{"dotnet", "host", "packs", "sdk", filepath.Join("shared", sdk.FrameworkName)} {
		err = errors.Join(err, os.Symlink(filepath.Join(string(root), name), filepath.Join(joined, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return joined
}

// Compiler returns the installed SDK's C# compiler.
func Compiler(t testing.TB) csc.Compiler {
	t.Helper()
	compiler, err := csc.DefaultCompiler()
	if err != nil {
		t.Fatal(err)
	}
	return compiler
}

// Program compiles C# that has an entry point and returns the path of name.dll. Beside it are its PDB, its
// runtimeconfig.json and copies of the references. There are no implicit usings.
func Program(t testing.TB, name, source string, references ...string) string {
	t.Helper()
	return Compile(t, unitOf(name, source, references))
}

// Library is Program for C# that has no entry point.
func Library(t testing.TB, name, source string, references ...string) string {
	t.Helper()
	unit := unitOf(name, source, references)
	unit.Library = true
	return Compile(t, unit)
}

func unitOf(name, source string, references []string) csc.Unit {
	return csc.Unit{Name: name, Source: csc.Source{Path: name + ".cs", Text: []byte(source)}, References: references}
}

// LibraryFile is Library for a file, after which the assembly is named.
func LibraryFile(t testing.TB, path string, references ...string) string {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Library(t, strings.TrimSuffix(filepath.Base(path), ".cs"), string(source), references...)
}

// Compile builds a unit and returns the path of its assembly. The folder is shared between tests and between runs,
// so a test must not write to it.
func Compile(t testing.TB, unit csc.Unit) string {
	t.Helper()
	assembly, err := Compiler(t).Compile(t.Context(), unit)
	if err != nil {
		t.Fatal(err)
	}
	return assembly
}

// BuildEnvironment returns the variables for running MSBuild with a temporary home folder, as NAME=VALUE.
func BuildEnvironment(home string) []string {
	return []string{
		"HOME=" + home, "MSBUILDDISABLENODEREUSE=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_GENERATE_ASPNET_CERTIFICATE=false",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
	}
}
