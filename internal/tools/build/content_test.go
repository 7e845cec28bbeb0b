package build

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

type files = map[string]string

const manifest = `{"runtimeTarget": {"name": "net"}, "targets": {"net": {
	"App/1": {"runtime": {"App.dll": {}}},
	"Sink/1": {"runtime": {"lib/Sink.dll": {}}},
	"Codec/1": {"runtimeTargets": {
		"runtimes/linux/native/libcodec.so": {"rid": "linux", "assetType": "native"},
		"runtimes/win-x64/native/codec.dll": {"rid": "win-x64", "assetType": "native"}}}}}}`

var privateKey = "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("A", 64)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// programFolder holds App.dll, which mentions two files by name, Sink.dll, to which nothing refers, and some more files.
func programFolder(t *testing.T, more files) string {
	program := sdktest.Program(t, "App", `System.Console.WriteLine(args.Length > 0 ? "appsettings.json" : "größe.pfx");`)
	sink := sdktest.Library(t, "Sink", `public class Sink : System.Net.NetworkInformation.Ping;`)
	all := files{"App.dll": string(must(os.ReadFile(program))), "Sink.dll": string(must(os.ReadFile(sink)))}
	maps.Copy(all, more)
	return sdktest.Folder(t, all)
}

// fillFrom returns the bundle of a folder's program, and the lines of the report that name files.
func fillFrom(t *testing.T, dir string, c Config) (*bundle.Bundle, []string, error) {
	var log strings.Builder
	c.App = must(app.Load(filepath.Join(dir, "App.dll"), sdktest.Framework(t)))
	c.Log = &log
	g := newGatherer(c.App)
	err := c.fill(g)
	var lines []string
	for line := range strings.Lines(log.String()) {
		if strings.HasPrefix(line, "Bundling") || strings.HasPrefix(line, "Left out, as") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return g.Bundle, lines, err
}

func wantReport(t *testing.T, dir string, c Config, want ...string) *bundle.Bundle {
	t.Helper()
	b, got, err := fillFrom(t, dir, c)
	if err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("the report differs (-want +got):\n%s", difference)
	}
	return b
}

func leftOut(why reason, names string) string { return "Left out, " + string(why) + ": " + names }

func TestOutputFolderGoesAlongButForWhatLooksPrivate(t *testing.T) {
	dir := programFolder(t, files{
		"App.deps.json": manifest, "App": "\x7fELF", "web.config": "", "libcoreclr.so": "",
		"runtimes/linux/native/libcodec.so": "codec", "runtimes/win-x64/native/codec.dll": "",
		"appsettings.json": `{"Certificate": "site.pfx"}`, "site.pfx": "", "größe.pfx": "", "my data/empty.txt": "",
		"wwwroot/.well-known/security.txt": "", "wwwroot/secret.html": "", "wwwroot/.env": "",
		".env": "", "other.pfx": "", "my data/id": privateKey, "trace.log": "",
		"publish/App.deps.json": manifest, "older": bundle.EndMark,
	})
	if err := os.Symlink(filepath.Join(sdktest.Folder(t, files{"far": ""}), "far"), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	b := wantReport(t, dir, Config{Exclude: []string{"*.log"}},
		"Bundling appsettings.json, größe.pfx, my data/empty.txt, runtimes/linux/native/libcodec.so, site.pfx, "+
			"wwwroot/.well-known/security.txt, wwwroot/secret.html",
		leftOut(excluded, "trace.log"),
		leftOut(otherSystem, "runtimes/win-x64/"),
		leftOut(leadsOut, "link"),
		leftOut(otherBuild, "older, publish/"),
		leftOut(mayBePrivate, ".env, my data/id, other.pfx, wwwroot/.env"),
		leftOut(notNeeded, "App, libcoreclr.so, web.config"))

	// All of this must last through the file.
	b = must(bundle.Decode(must(b.Encode())))
	program := b.AppIn("/srv")
	for _, name := range []string{"Sink", "System.Net.Ping"} {
		if _, ok := program.Resolve(name); !ok {
			t.Errorf("%s is missing", name)
		}
	}
	if got := nativeDirs(program); !cmp.Equal(got, []string{"/srv/runtimes/linux/native", "/srv"}) {
		t.Errorf("native libraries are looked for in %q", got)
	}
	beside := b.BesideFolder()
	if beside.File(bundle.AppDir+"/my data/empty.txt") == nil || beside.File(bundle.AppDir+"/App.dll") != nil {
		t.Errorf("beside the executable are %q", beside.List(bundle.AppDir))
	}
}

func TestMixedFolderGivesOnlyLibrariesAndSettings(t *testing.T) {
	mixed := files{"libown.so.1": "", "appsettings.json": "", "wwwroot/index.html": "", "taxes.txt": "", "größe.pfx": "", "data/a": ""}
	dir := programFolder(t, mixed)
	wantReport(t, dir, Config{},
		"Bundling appsettings.json, libown.so.1",
		leftOut(merelyBeside, "größe.pfx, Sink.dll, data/, taxes.txt, wwwroot/"))

	t.Chdir(dir)
	wantReport(t, dir, Config{Content: []string{"data", "größe.pfx"}, Include: []string{"Sink"}},
		"Bundling appsettings.json, data/a, größe.pfx, libown.so.1",
		leftOut(merelyBeside, "taxes.txt, wwwroot/"))
	for want, c := range map[string]Config{
		"--content missing: no such file": {Content: []string{"missing"}},
		"--exclude [: syntax error":       {Exclude: []string{"["}},
	} {
		if _, _, err := fillFrom(t, dir, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	sources := files{"App.deps.json": manifest, "App.csproj": "", "notes.txt": "", "runtimes/linux/native/libcodec.so": ""}
	wantReport(t, programFolder(t, sources), Config{},
		"Bundling runtimes/linux/native/libcodec.so",
		leftOut(merelyBeside, "App.csproj, notes.txt"))
}

func TestPublishIsTrustedUnlessItSweptAFolder(t *testing.T) {
	swept := files{"appsettings.json": "", "tokens.json": "", "local.settings.json": ""}
	sources := sdktest.Folder(t, swept)
	swept["App.deps.json"] = manifest
	swept["other.pfx"] = ""
	dir := programFolder(t, swept)
	wantReport(t, dir, Config{IsPublished: true, Source: filepath.Join(sources, "App.csproj")},
		"Bundling appsettings.json, local.settings.json, other.pfx, tokens.json")
	wantReport(t, dir, Config{IsPublished: true, Source: filepath.Join(sources, "App.cs")},
		"Bundling appsettings.json, other.pfx",
		leftOut(mayBePrivate, "local.settings.json, tokens.json"))
}

func TestBuildGetsTheWebRootOfAPublish(t *testing.T) {
	project := sdktest.Folder(t, files{"wwwroot/css/site.css": "plain", "obj/x7.gz": "packed"})
	dir := programFolder(t, files{"App.deps.json": manifest, "App" + staticAssetsEnding: `{
		"ContentRoots": ["` + project + `/wwwroot/", "` + project + `/obj/"],
		"Root": {"Children": {"css": {"Children": {
			"site.css": {"Asset": {"ContentRootIndex": 0, "SubPath": "css/site.css"}},
			"site.css.gz": {"Asset": {"ContentRootIndex": 1, "SubPath": "x7.gz"}}}}}}}`})
	b := wantReport(t, dir, Config{}, "Bundling wwwroot/css/site.css, wwwroot/css/site.css.gz")
	if got := b.Folder().File(bundle.AppDir + "/wwwroot/css/site.css.gz"); string(got) != "packed" {
		t.Errorf("the compressed form holds %q", got)
	}
	if err := os.RemoveAll(filepath.Join(project, "obj")); err != nil {
		t.Fatal(err)
	}
	if _, _, err := fillFrom(t, dir, Config{}); err == nil || !strings.Contains(err.Error(), "x7.gz: no such file") {
		t.Errorf("a missing page gave %v", err)
	}
}
