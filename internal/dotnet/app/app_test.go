package app_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

type files = map[string]string

const (
	classLibrary = "shared/Microsoft.NETCore.App/10.0.1/"
	webLibrary   = "shared/Microsoft.AspNetCore.App/10.0.1/"
)

// load describes a program in a folder that also holds shop/Shop.dll and a small framework.
func load(t *testing.T, program string, extra files) (dir string, loaded *app.App, err error) {
	t.Helper()
	main, err := os.ReadFile(sdktest.Program(t, "Shop", "return 0;"))
	if err != nil {
		t.Fatal(err)
	}
	all := files{
		"shop/Shop.dll": string(main),
		classLibrary + "System.Private.CoreLib.dll": "",
		classLibrary + "System.Text.Json.dll":       "",
		classLibrary + "System.Linq.dll":            "",
		classLibrary + "Microsoft.NETCore.App.deps.json": deps(`"fx/10": {"runtime": {
			"System.Text.Json.dll": {"assemblyVersion": "10.0.0.0", "fileVersion": "10.0.100.1"},
			"System.Linq.dll": {"assemblyVersion": "10.0.0.0", "fileVersion": "10.0.100.1"}}}`),
	}
	maps.Copy(all, extra)
	dir = sdktest.Folder(t, all)
	framework, err := sdk.OpenFramework(filepath.Join(dir, classLibrary))
	if err != nil {
		t.Fatal(err)
	}
	loaded, err = app.Load(filepath.Join(dir, program), framework)
	return dir, loaded, err
}

func deps(libraries string) string {
	return `{"runtimeTarget": {"name": "net/linux"}, "targets": {"net": {}, "net/linux": {` + libraries + `}}}`
}

func config(options string) files {
	return files{"shop/Shop.runtimeconfig.json": `{"runtimeOptions": {` + options + `}}`}
}

func with(a, b files) files {
	maps.Copy(a, b)
	return a
}

func TestResolve(t *testing.T) {
	newerJSON := files{"shop/Shop.deps.json": deps(`"Json/11": {"runtime": {
		"lib/net10.0/System.Text.Json.dll": {"assemblyVersion": "10.0.0.0", "fileVersion": "10.0.1000.1"},
		"lib/net8.0/System.Linq.dll": {"assemblyVersion": "8.0.0.0", "fileVersion": "11.0.0.0"}}}`)}
	for _, test := range []struct {
		name  string
		files files
		want  map[string]string // by simple name; empty for one that is not found
	}{
		{"no manifest", files{"shop/Tax.dll": "", "shop/Tax.exe": "", "shop/Tool.exe": "", "shop/System.Linq.dll": ""}, map[string]string{
			"Shop": "shop/Shop.dll", "TAX": "shop/Tax.dll", "Tool": "shop/Tool.exe",
			"system.linq": classLibrary + "System.Linq.dll", "Absent": "",
		}},
		{"manifest", files{"shop/Unlisted.dll": "", "shop/Shop.deps.json": deps(`
			"Tax/1": {"runtime": {"lib/net8.0/Tax.dll": {}, "lib/net8.0/Moved.dll": {"localPath": "libs/Moved.dll"}}},
			"Ports/1": {"runtime": {"lib/net8.0/Ports.dll": {}}, "runtimeTargets": {
				"runtimes/win/lib/Ports.dll": {"rid": "win", "assetType": "runtime"},
				"runtimes/unix/lib/Ports.dll": {"rid": "unix", "assetType": "runtime"},
				"runtimes/linux/lib/Ports.dll": {"rid": "linux", "assetType": "runtime"}}},
			"Registry/1": {"runtime": {"lib/Registry.dll": {}}, "runtimeTargets": {
				"runtimes/win/lib/Registry.dll": {"rid": "win", "assetType": "runtime"},
				"runtimes/linux/native/libreg.so": {"rid": "linux", "assetType": "native"}}}`)}, map[string]string{
			"Shop": "shop/Shop.dll", "Tax": "shop/Tax.dll", "Moved": "shop/libs/Moved.dll", "Unlisted": "",
			"Ports": "shop/runtimes/linux/lib/Ports.dll", "Registry": "shop/Registry.dll",
		}},
		{"the newer copy wins", newerJSON, map[string]string{
			"System.Text.Json": "shop/System.Text.Json.dll", "System.Linq": classLibrary + "System.Linq.dll",
		}},
		{"self-contained", with(config(`"includedFrameworks": [
			{"name": "Microsoft.NETCore.App", "version": "10.0.9"}]`), newerJSON), map[string]string{
			"System.Text.Json": classLibrary + "System.Text.Json.dll",
		}},
		{"another framework", with(
			config(`"frameworks": [{"name": "Microsoft.NETCore.App", "version": "8.0.0"},
				{"name": "Microsoft.AspNetCore.App", "version": "8.0.0"}]`),
			files{webLibrary + "Microsoft.AspNetCore.App.deps.json": "{}", webLibrary + "Web.dll": ""}), map[string]string{
			"Web": webLibrary + "Web.dll", "System.Linq": classLibrary + "System.Linq.dll",
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir, loaded, err := load(t, "shop/Shop.dll", test.files)
			if err != nil {
				t.Fatal(err)
			}
			for name, want := range test.want {
				if path, ok := loaded.Resolve(name); strings.TrimPrefix(path, dir+"/") != want || ok != (want != "") {
					t.Errorf("%s: got %q, %t; want %q", name, path, ok, want)
				}
			}
		})
	}
}

func TestResolveSatellite(t *testing.T) {
	dir, loaded, err := load(t, "shop/Shop.dll", files{"shop/pt-br/Shop.resources.dll": ""})
	if err != nil {
		t.Fatal(err)
	}
	if path, _ := loaded.ResolveSatellite("Shop.resources", "pt-BR"); path != dir+"/shop/pt-br/Shop.resources.dll" {
		t.Errorf("pt-BR: got %q", path)
	}
	if path, ok := loaded.ResolveSatellite("Shop.resources", "de"); ok {
		t.Errorf("de: got %q", path)
	}
}

func TestLauncherStandsForItsAssembly(t *testing.T) {
	for launcher, content := range (files{"shop/Shop": "\x7fELF", "shop/Shop.exe": "MZ"}) {
		dir, loaded, err := load(t, launcher, files{launcher: content})
		if err != nil || loaded.Main != dir+"/shop/Shop.dll" {
			t.Errorf("%s: got %+v, %v", launcher, loaded, err)
		}
	}
}

func TestPropertiesHoweverTheFileWasSaved(t *testing.T) {
	const plain = `{
		"runtimeOptions": {
			"framework": {"name": "Microsoft.NETCore.App", "version": "3.1.0"},
			"configProperties": {"Url": "a://żółw/*b*/", "Limit": 12, "System.Globalization.Invariant": false}
		}
	}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range (files{
		"plain":           plain,
		"byte order mark": "\uFEFF" + plain,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(plain, "\n", "\r\n"),
		"comments":        "/* edited */" + strings.ReplaceAll(plain, "\n", " // why\r\n") + " // end",
		"trailing commas": strings.ReplaceAll(plain, "}", ",}"),
	}) {
		t.Run(name, func(t *testing.T) {
			dir, loaded, err := load(t, "shop/Shop.dll", files{"shop/Shop.runtimeconfig.json": text})
			if err != nil {
				t.Fatal(err)
			}
			properties := files{
				"Url":                            "a://żółw/*b*/",
				"Limit":                          "12",
				"System.Globalization.Invariant": "false",
				"APP_CONTEXT_BASE_DIRECTORY":     dir + "/shop/",
			}
			for name, value := range properties {
				if !slices.Contains(loaded.Properties, app.Property{Name: name, Value: value}) {
					t.Errorf("%s=%s is not in %q", name, value, loaded.Properties)
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		files files
		want  string
	}{
		{files{"shop/Shop.dll": ""}, "Shop.dll: the file is empty"},
		{config(`"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0-preview.1"}`), "Shop.dll: built for .NET 11.0"},
		{config(`"includedFrameworks": [{"name": "Microsoft.NETCore.App", "version": "12.0.3"}]`), "Shop.dll: built for .NET 12.0"},
		{config(`"framework": {"name": "Microsoft.NETCore.App", "version": "ten"}`), `"ten" is not a version`},
		{config(`"framework": {"name": "Microsoft.WindowsDesktop.App", "version": "8.0.0"}`),
			`needs the shared framework "Microsoft.WindowsDesktop.App"`},
		{config("\n\"framework\": []"), `Shop.runtimeconfig.json: line 2: a JSON array does not belong at ".runtimeOptions.framework"`},
		{config("\n\n\"framework\" {}"), "Shop.runtimeconfig.json: not valid JSON: line 3, column 13"},
		{files{"shop/Shop.deps.json": "\r\n"}, "Shop.deps.json: the file is empty"},
		{files{"shop/Shop.deps.json": `{"runtimeTarget": {"name": "a"}, "targets": {"b": {}}}`}, `Shop.deps.json: runtimeTarget names "a"`},
	} {
		if _, _, err := load(t, "shop/Shop.dll", test.files); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestRollForward(t *testing.T) {
	older := files{"shared/Microsoft.NETCore.App/10.0.0/Microsoft.NETCore.App.deps.json": deps("")}
	for _, test := range []struct{ settings, version, want string }{
		{``, "8.0.0", "10.0.1"},
		{``, "10.0.2", ""},
		{``, "10.1.0", ""},
		{`"rollForward": "Disable",`, "10.0.0", "10.0.0"},
		{`"rollForward": "Disable",`, "10.0.1", "10.0.1"},
		{`"rollForward": "latestpatch",`, "10.0.0", "10.0.1"},
		{`"rollForward": "LatestMinor",`, "9.0.0", ""},
		{`"rollForward": "LatestMajor",`, "9.0.0", "10.0.1"},
		{`"rollForward": "Sideways",`, "10.0.0", ""},
		{`"rollForwardOnNoCandidateFx": 1,`, "9.0.0", ""},
		{`"rollForwardOnNoCandidateFx": 0, "applyPatches": false,`, "10.0.0", "10.0.0"},
	} {
		reference := `"framework": {"name": "Microsoft.NETCore.App", "version": "` + test.version + `"}`
		_, loaded, err := load(t, "shop/Shop.dll", with(config(test.settings+reference), older))
		got := ""
		if err == nil {
			got = loaded.Framework.Version.String()
		}
		if got != test.want {
			t.Errorf("%s %s: got %q and %v, want %q", test.settings, test.version, got, err, test.want)
		}
	}
}

func TestTheSDKsOwnCompiler(t *testing.T) {
	dir := filepath.Join(sdktest.SDK(t).Dir, "Roslyn", "bincore")
	loaded, err := app.Load(filepath.Join(dir, "csc.dll"), sdktest.Framework(t))
	if err != nil {
		t.Fatal(err)
	}
	isFound := map[string]bool{"Microsoft.CodeAnalysis.CSharp": true, "System.Runtime": true, "Microsoft.CodeAnalysis.VisualBasic": false}
	for name, want := range isFound {
		if path, ok := loaded.Resolve(name); ok != want {
			t.Errorf("%s: got %q, %t", name, path, ok)
		}
	}
}
