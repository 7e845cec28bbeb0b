package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// repository has a multi-targeted program whose inputs lie in every kind of place.
var repository = map[string]string{
	"src/App/App.csproj": `<Project Sdk="Microsoft.NET.Sdk">
		<Import Project="..\..\build\common.xml" />
		<Import Project="../../build/local.props" Condition="Exists('../../build/local.props')" />
		<Import Project="../../plugins/*.props" />
		<PropertyGroup>
			<OutputType>Exe</OutputType>
			<TargetFrameworks>net10.0-windows;net10.0</TargetFrameworks>
			<EnableWindowsTargeting>true</EnableWindowsTargeting>
			<DisableTransitiveFrameworkReferenceDownloads>true</DisableTransitiveFrameworkReferenceDownloads>
			<DefineConstants>$(ShopFlavour)</DefineConstants>
			<StartArguments>--from "the project"</StartArguments>
		</PropertyGroup>
		<ItemGroup>
			<ProjectReference Include="../Lib/Lib.csproj" />
			<Compile Include="$(Shared)**/*.cs" />
			<Content Include="../../assets/logo.txt" CopyToOutputDirectory="PreserveNewest" />
		</ItemGroup>
	</Project>`,
	"src/App/Program.cs": "return Lib.Answer;",
	"src/App/.idea/note": "",
	"src/Lib/Lib.csproj": `<Project Sdk="Microsoft.NET.Sdk">
		<PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
	</Project>`,
	"src/Lib/Lib.cs": "public static class Lib { public static int Answer => 42; }",
	"src/Lib/Texts.resx": `<root><data name="Terms" type="System.Resources.ResXFileRef, System.Windows.Forms">
		<value>..\..\assets\terms.txt;System.String, mscorlib, Version=4.0.0.0;utf-8</value>
	</data></root>`,
	"assets/terms.txt": "terms",
	"build/common.xml": `<Project>
		<PropertyGroup><Shared>$(MSBuildThisFileDirectory)../shared/</Shared></PropertyGroup>
	</Project>`,
	"Directory.Build.props": "<Project />",
	"assets/logo.txt":       "logo",
	"shared/Notes.md":       "",
	"src/Other/Other.cs":    "",
}

func newBuilder(t *testing.T) Builder {
	// The SDK may lie in the home folder, which the build's environment replaces.
	found := sdktest.SDK(t)
	for _, variable := range sdktest.BuildEnvironment(t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return Builder{SDK: found, Dir: t.TempDir(), Log: t.Output()}
}

// TestWhatMakesABuildStale builds once. After each change it takes the files' state anew, as another build would.
func TestWhatMakesABuildStale(t *testing.T) {
	builder := newBuilder(t)
	dir := sdktest.Folder(t, repository)
	app, err := Find(filepath.Join(dir, "src/App"))
	must(t, err)
	outputs, err := builder.Build(t.Context(), app)
	must(t, err)
	main, _ := outputs.Main()
	args, err := main.Arguments()
	if main.Assembly != filepath.Join(dir, "src/App/bin/Debug/net10.0/App.dll") || !slices.Equal(args, []string{"--from", "the project"}) {
		t.Fatalf("got %+v with the arguments %q, %v", main, args, err)
	}
	last := readRecord(builder.recordPath(app))
	if got := last.check(); got != upToDate {
		t.Fatalf("just after the build: got %v of %+v", got, last)
	}
	expect := func(what string, want freshness) {
		t.Helper()
		if got := last.check(); got != want {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
		last = newRecord(outputs, last.Inputs, time.Now().Add(time.Hour))
	}
	write := func(name string, modified time.Time) {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(modified.String()), 0o666))
		must(t, os.Chtimes(path, modified, modified))
	}
	later := time.Now().Add(time.Hour)
	for _, name := range strings.Fields(`
		src/App/Program.cs src/App/New/Added.cs src/App/App.csproj src/App/App.csproj.user src/App/obj/project.assets.json
		src/App/bin/Debug/net10.0/App.dll src/App/bin/Debug/net10.0/logo.txt src/Lib/Lib.cs src/Lib/Added.cs src/Lib/Lib.csproj
		build/common.xml build/local.props plugins/new.props shared/deep/Added.cs assets/logo.txt assets/terms.txt
		Directory.Build.props src/Directory.Build.props Directory.Build.targets Directory.Packages.props nuget.config global.json
		.editorconfig`) {
		write(name, later)
		expect(name, stale)
	}
	for _, name := range strings.Fields("src/App/.idea/note src/App/bin/Debug/net10.0/app.log src/Other/Other.cs shared/Notes.md") {
		write(name, later)
		expect(name, upToDate)
	}
	write("src/Lib/Lib.cs", time.Now().Add(-time.Hour))
	expect("an older file", backdated)

	t.Setenv("UNRELATED", "1")
	expect("a variable that no project reads", upToDate)
	t.Setenv("SHOPFLAVOUR", "SALTY")
	expect("a variable that the project reads", stale)
	t.Setenv("Optimize", "true")
	expect("a variable that the SDK reads", stale)

	last = newRecord(outputs, last.Inputs, time.Now().Add(-time.Hour))
	if last.check() == upToDate {
		t.Error("files that changed during the build count as built")
	}
	last = newRecord(outputs, last.Inputs, later)
	must(t, os.Remove(filepath.Join(dir, "src/Lib/Lib.cs")))
	expect("a source that is removed", stale)
	expect("a source that was removed during the build", stale)
}

func TestWhatMakesABuildUnpredictable(t *testing.T) {
	for text, want := range map[string]bool{
		`<Target Name="Generate" />`:                                           true,
		`<Stamp>$([System.DateTime]::Now)</Stamp>`:                             true,
		`<Version>$([System.IO.File]::ReadAllText('../version'))</Version>`:    true,
		`<Compile Include="$(Unset)/**/*.cs" />`:                               true,
		`<Import Condition="Exists('$([MSBuild]::NormalizePath($(Root)))')"/>`: true,
		`<Unclosed>`:                          true,
		`<!-- <Target Name="Generate" /> -->`: false,
		`<Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '..'))" />`: false,
		`<PackageReference Include="Json" Version="1.*" Condition="Exists($(Root))" />`:        false,
	} {
		dir := sdktest.Folder(t, map[string]string{"a.csproj": "\uFEFF<Project>" + text + "</Project>"})
		c := collector{paths: set{}}
		c.addProjectXML(filepath.Join(dir, "a.csproj"), properties{"ROOT": dir})
		if c.IsUnpredictable != want {
			t.Errorf("%s: got %t", text, c.IsUnpredictable)
		}
	}
}

func TestNewestFramework(t *testing.T) {
	for list, want := range map[string]string{
		"net8.0; net10.0;net9.0":        "net10.0",
		"net48;netcoreapp3.1;net11.0":   "netcoreapp3.1",
		"net10.0-windows;net8.0":        "net8.0",
		"netstandard2.0;net472;net11.0": "",
	} {
		if got, _ := newestFramework(splitList(list)); got != want {
			t.Errorf("%s: got %q, want %q", list, got, want)
		}
	}
}

// The results are those of ProcessStartInfo.Arguments on .NET 10.
func TestSplitArguments(t *testing.T) {
	for line, want := range map[string][]string{
		"  a\tb  ":            {"a", "b"},
		`"a b"c "" d`:         {"a bc", "", "d"},
		`a\\b "c\\" d\"e`:     {`a\\b`, `c\`, `d"e`},
		`a\\\"b "c""d" 'e f'`: {`a\"b`, `c"d`, "'e", "f'"},
		`"open ended\`:        {`open ended\`},
	} {
		if got := splitArguments(line); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestLaunchSettingsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"profiles": []}`: `"profiles" must be a JSON object`,
		`{"profiles": {"a": {"commandName": "Docker"}}}`:              `the profile "a" has the commandName "Docker"`,
		`{"profiles": {"a": {"environmentVariables": {"PORT": 80}}}}`: `the profile "a": cannot unmarshal number`,
		`{"profiles": {`: "not valid JSON",
	} {
		dir := sdktest.Folder(t, map[string]string{"Properties/launchSettings.json": text})
		_, err := Project(filepath.Join(dir, "a.csproj")).ReadLaunch("a")
		if err == nil || !strings.Contains(err.Error(), "launchSettings.json: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamagedLogs(t *testing.T) {
	const header = "\x1a\x00\x00\x00\x12\x00\x00\x00"
	for _, content := range []string{
		"", header, header + "\x18\x7fshort", header + "\x17\x03\x01\x0b\x0b\x00", header[:4] + "\x63\x00\x00\x00\x00",
	} {
		if _, err := parseBuildLog([]byte(content)); err == nil {
			t.Errorf("%q was read", content)
		}
	}
}
