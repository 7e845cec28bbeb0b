package standin_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/dotnet/standin"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestResolve(t *testing.T) {
	t.Chdir(sdktest.Folder(t, map[string]string{
		"app": "\x7fELF", "app.dll": "MZ", "library.dll": "MZ", "other.dll": "MZ", "other.runtimeconfig.json": "{}",
	}))
	for _, test := range []struct{ program, args, want string }{
		{"app.dll", "a b", "--own app.dll a b"},
		{"app.dll", "./app.dll a", "--own app.dll a"},
		{"app.dll", "exec a", "--own app.dll exec a"},
		{"app.dll", "exec --depsfile d.json app.dll a", "--depsfile=d.json app.dll a"},
		{"app.dll", "other.dll a", "other.dll a"},
		{"app.dll", "library.dll a", "--own app.dll library.dll a"},
		{"app.dll", "exec library.dll a", "library.dll a"},
		{"app", "app.dll a", "--own app a"},
		{"app", "other.dll a", "--own app other.dll a"},
	} {
		s := standin.StandIn{Program: test.program, Settings: standin.Settings{Hosting: []string{"--own"}}}
		hosting, program, args := s.Resolve(strings.Fields(test.args))
		if got := strings.Join(slices.Concat(hosting, []string{program}, args), " "); got != test.want {
			t.Errorf("%s with %q: got %q, want %q", test.program, test.args, got, test.want)
		}
	}
}

func TestOpenFindsWhatWasCreated(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"my app.dll": "MZ"})
	want := &standin.StandIn{Program: filepath.Join(dir, "my app.dll"), Settings: standin.Settings{Command: []string{"check"}}}
	path, err := want.Create(t.TempDir(), "/opt/vitro")
	if err != nil || filepath.Base(path) != "my app.vitro" {
		t.Fatalf("got %q, %v", path, err)
	}
	if got, err := standin.Open(path); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestCreateBesideReplacesOnlyLinks(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"taken.vitro": "the user's"})
	for _, vitro := range []string{"/old/vitro", "/new/vitro"} {
		path, err := standin.CreateBeside(filepath.Join(dir, "app"), vitro)
		if target, _ := os.Readlink(path); err != nil || target != vitro {
			t.Errorf("got a link to %q, %v; want one to %q", target, err, vitro)
		}
	}
	path, err := standin.CreateBeside(filepath.Join(dir, "taken"), "/new/vitro")
	if content, _ := os.ReadFile(path); err == nil || string(content) != "the user's" {
		t.Errorf("got %v, and the file holds %q", err, content)
	}
}
