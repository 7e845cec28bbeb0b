package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

// TestMain makes the test binary the vitro command too, on the PATH of every test.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vitro": main, "miscompiling-vitro": miscompilingMain})
}

func TestScripts(t *testing.T) {
	// The test binary may be linked to the C library, and then cannot build.
	cache := filepath.Join(t.TempDir(), "cache")
	static := filepath.Join(t.TempDir(), "vitro")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", static, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("DOTNET_ROOT", string(sdktest.SDK(t).Root))
			env.Setenv("FRAMEWORK", sdktest.Framework(t).Dir)
			env.Setenv("VITRO_CACHE", cache)
			env.Setenv("STATIC_VITRO", static)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "namespaces" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return exec.Command("unshare", "--map-root-user", "--net", "--uts", "true").Run() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N COMMAND... runs a command that must exit with N.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(statusOf(ts.Exec(args[1], args[2:]...))); got != args[0] {
					ts.Fatalf("exit status %s, want %s", got, args[0])
				}
			},
			// build NAME [library] compiles NAME.cs to NAME.dll, with any .dll that follows as a reference.
			"build": func(ts *testscript.TestScript, _ bool, args []string) {
				compile, references := sdktest.Program, args[1:]
				if len(args) > 1 && args[1] == "library" {
					compile, references = sdktest.Library, args[2:]
				}
				for i, reference := range references {
					references[i] = ts.MkAbs(reference)
				}
				assembly, err := os.ReadFile(compile(t, args[0], ts.ReadFile(args[0]+".cs"), references...))
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[0]+".dll"), assembly, 0o644))
			},
		},
	})
}

// detectsRaces reports whether the compiler runs ten times slower. Tests then leave out the modes that add no concurrency.
func detectsRaces() bool { return isBuiltWith("-race", "true") }

func isBuiltWith(setting, value string) bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: setting, Value: value})
}
