package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

var sdkFiles = []string{
	"./dotnet",
	"./sdk/10.0.100/Roslyn/bincore/csc.dll",
	"./packs/Microsoft.NETCore.App.Ref/10.0.0/ref/net10.0/System.Runtime.dll",
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func archiveOf(t *testing.T, names ...string) []byte {
	t.Helper()
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	entries := tar.NewWriter(compressed)
	must(t, entries.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir, Mode: 0o755}))
	for _, name := range names {
		must(t, entries.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(name))}))
		_, err := entries.Write([]byte(name))
		must(t, err)
	}
	must(t, entries.WriteHeader(&tar.Header{Name: "./dnx", Typeflag: tar.TypeSymlink, Linkname: "dotnet"}))
	must(t, entries.Close())
	must(t, compressed.Close())
	return archive.Bytes()
}

// mirror serves a list of releases that vouches for one archive, and sends another in its place.
type mirror struct {
	listed, sent []byte
	downloads    atomic.Int32
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/releases.json":
		_, _ = fmt.Fprintf(w, `{"releases": [{"sdk": {"version": "10.0.100", "files": [
			{"name": "dotnet-sdk-win-x64.zip", "url": "http://%[1]s/other.zip", "hash": "00"},
			{"name": "dotnet-sdk-%s.tar.gz", "url": "http://%[1]s/sdk.tar.gz", "hash": "%[3]X"}]},
			"aspnetcore-runtime": {"version": "10.0.3", "files": [
			{"name": "aspnetcore-runtime-%[2]s.tar.gz", "url": "http://%[1]s/web.tar.gz", "hash": "%[3]X"}]}}]}`,
			r.Host, sdk.RuntimeIdentifier(), sha512.Sum512(m.listed))
	case "/empty.json":
		_, _ = fmt.Fprint(w, `{"releases": []}`)
	case "/sdk.tar.gz", "/web.tar.gz":
		m.downloads.Add(1)
		w.Header().Set("Content-Length", strconv.Itoa(len(m.listed)))
		_, _ = w.Write(m.sent)
	default:
		http.NotFound(w, r)
	}
}

// installerFor returns an installer that can reach nothing but the mirror, and finds no conda.
func installerFor(t *testing.T, m *mirror, index string) (Installer, *bytes.Buffer) {
	t.Setenv("PATH", t.TempDir())
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	log := new(bytes.Buffer)
	return Installer{Prefix: filepath.Join(t.TempDir(), "new folder", "sdk"), Index: server.URL + index, Log: log}, log
}

func TestArchiveIsInstalledOnce(t *testing.T) {
	archive := archiveOf(t, sdkFiles...)
	m := &mirror{listed: archive, sent: archive}
	installer, log := installerFor(t, m, "/releases.json")
	var installs sync.WaitGroup
	for range 3 {
		installs.Go(func() {
			if found, err := installer.InstallSDK(t.Context()); err != nil || found.Version.String() != "10.0.100" {
				t.Errorf("got %+v, %v", found, err)
			}
		})
	}
	installs.Wait()
	if got := m.downloads.Load(); got != 1 {
		t.Errorf("downloaded %d times", got)
	}
	if info, err := os.Stat(filepath.Join(installer.Prefix, "lib/dotnet/dnx")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the link to dotnet is not executable: %v, %v", info, err)
	}
	if want := "[##############################] 100% of 0.0 MB\n"; !strings.HasSuffix(log.String(), want) {
		t.Errorf("the log does not end with %q:\n%s", want, log)
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	good := archiveOf(t, sdkFiles...)
	damaged := bytes.Clone(good)
	damaged[len(damaged)/2] ^= 1
	outside := archiveOf(t, "../outside")
	for _, test := range []struct {
		name, index  string
		listed, sent []byte
		want         string
	}{
		{"damaged", "/releases.json", good, damaged, "checksum"},
		{"cut off", "/releases.json", good, good[:len(good)/2], "unexpected EOF"},
		{"not an archive", "/releases.json", []byte("<html>sign in</html>"), []byte("<html>sign in</html>"), "gzip: invalid header"},
		{"entry outside the folder", "/releases.json", outside, outside, "escapes"},
		{"no index", "/gone.json", good, good, "404 Not Found"},
		{"nothing for this platform", "/empty.json", good, good, "lists no dotnet-sdk-linux-"},
	} {
		t.Run(test.name, func(t *testing.T) {
			installer, _ := installerFor(t, &mirror{listed: test.listed, sent: test.sent}, test.index)
			if _, err := installer.InstallSDK(t.Context()); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
			if _, err := os.Stat(installer.Prefix); err == nil {
				t.Error("the prefix is still there")
			}
		})
	}
}

func TestCondaIsPreferred(t *testing.T) {
	for _, client := range []string{"micromamba", "conda"} {
		t.Run(client, func(t *testing.T) {
			m := &mirror{}
			installer, log := installerFor(t, m, "/releases.json")
			script := `#!/bin/sh
				echo "$@"
				root="$4/lib/dotnet"
				/bin/mkdir -p "$root/sdk/10.0.200/Roslyn/bincore" "$root/packs/Microsoft.NETCore.App.Ref/10.0.1/ref/net10.0"
				: > "$root/sdk/10.0.200/Roslyn/bincore/csc.dll"`
			must(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), client), []byte(script), 0o777))
			if found, err := installer.InstallSDK(t.Context()); err != nil || found.Version.String() != "10.0.200" {
				t.Errorf("got %+v, %v", found, err)
			}
			const want = "--override-channels --channel conda-forge dotnet-sdk=10.0"
			if !strings.Contains(log.String(), want) || m.downloads.Load() != 0 {
				t.Errorf("%d downloads, and the log lacks %q:\n%s", m.downloads.Load(), want, log)
			}
		})
	}
}

const webManifest = "shared/Microsoft.AspNetCore.App/10.0.3/Microsoft.AspNetCore.App.deps.json"

func TestWebJoinsAnEarlierSDK(t *testing.T) {
	m := &mirror{listed: archiveOf(t, sdkFiles...), sent: archiveOf(t, sdkFiles...)}
	installer, log := installerFor(t, m, "/releases.json")
	_, err := installer.InstallSDK(t.Context())
	must(t, err)
	if _, err := installer.InstallWeb(t.Context()); err == nil || !strings.Contains(err.Error(), "does not hold ASP.NET Core") {
		t.Errorf("an archive without the framework gave %v", err)
	}

	m.listed = archiveOf(t, webManifest, "shared/Microsoft.NETCore.App/10.0.3/System.Private.CoreLib.dll")
	m.sent = m.listed
	root := sdk.RootIn(installer.Prefix)
	for range 2 {
		web, err := installer.InstallWeb(t.Context())
		if want := filepath.Join(string(root), webManifest); err != nil || web.DepsFile() != want {
			t.Errorf("got %+v, %v, want %s", web, err, want)
		}
	}
	if m.downloads.Load() != 3 || !strings.Contains(log.String(), "ASP.NET Core 10.0.3 from") {
		t.Errorf("%d downloads:\n%s", m.downloads.Load(), log)
	}
	_, err = sdk.Roots{root}.FindSDK()
	must(t, err)
	if found, err := (sdk.Roots{root}).FindFramework(); err == nil {
		t.Errorf("the archive's class library was installed too, in %s", found.Dir)
	}
}

func TestWebComesAloneFromConda(t *testing.T) {
	installer, log := installerFor(t, &mirror{}, "/releases.json")
	script := `#!/bin/sh
		echo "$@"
		manifest="$4/lib/dotnet/` + webManifest + `"
		/bin/mkdir -p "${manifest%/*}"
		: > "$manifest"`
	must(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), "micromamba"), []byte(script), 0o777))
	web, err := installer.InstallWeb(t.Context())
	must(t, err)
	_, err = os.Stat(web.DepsFile())
	must(t, err)
	if want := "conda-forge dotnet-aspnetcore=10.0 --no-deps"; !strings.Contains(log.String(), want) {
		t.Errorf("the log lacks %q:\n%s", want, log)
	}
}

func TestProgressBarRedrawsOneLine(t *testing.T) {
	var screen bytes.Buffer
	bar := &progressBar{out: &screen, animate: true, total: 2e6}
	for range 2 {
		_, err := bar.Write(make([]byte, 1e6))
		must(t, err)
	}
	bar.finish()
	want := "\r[###############               ]  50% of 2.0 MB\r[##############################] 100% of 2.0 MB\n"
	if screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
