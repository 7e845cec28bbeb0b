package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/testing/recorded"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// TestScripts runs the command scripts in testdata. Package testscript describes their language.
func TestScripts(t *testing.T) {
	t.Parallel()
	cache := filepath.Join(t.TempDir(), "cache")
	static := buildStatic(t)
	webRoot := sdktest.WebRoot(t)
	checkout, err := filepath.Abs("../..")
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("DOTNET_ROOT", string(sdktest.SDK(t).Root))
			env.Setenv("FRAMEWORK", sdktest.Framework(t).Dir)
			env.Setenv("WEB_ROOT", webRoot)
			env.Setenv("CHECKOUT", checkout)
			env.Setenv("SDK", sdktest.SDK(t).Dir)
			env.Setenv("VITRO_CACHE", cache)
			env.Setenv("STATIC_VITRO", static)
			return nil
		},
		Condition: scriptCondition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   scriptStatus,
			"sdk-home": scriptSDKHome,
			"build":    func(ts *testscript.TestScript, _ bool, args []string) { scriptBuild(t, ts, args) },
		},
	})
}

// buildStatic builds the real command. The test binary may be linked to the C library, and then cannot do "vitro build".
func buildStatic(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "vitro")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", path, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

// scriptCondition knows [root]; [namespaces], which holds if the kernel lets this user make them; and [installed-elsewhere], which
// holds if .NET is in one of the system's own folders, where no variable can hide it.
func scriptCondition(name string) (bool, error) {
	if name == "installed-elsewhere" {
		_, err := sdk.SystemRoots().FindFramework()
		return err == nil, nil
	}
	if name == "root" {
		return os.Geteuid() == 0, nil
	}
	if name != "namespaces" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	err := exec.Command("unshare", "--map-root-user", "--net", "--uts", "true").Run()
	return err == nil, nil
}

// scriptStatus is "status N COMMAND...", which runs a command that must exit with N.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if got := strconv.Itoa(recorded.StatusOf(err)); got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}

// scriptBuild is "build NAME [library] [REFERENCE.dll...]", which compiles NAME.cs to NAME.dll.
func scriptBuild(t *testing.T, ts *testscript.TestScript, args []string) {
	name := args[0]
	compile := sdktest.Program
	var references []string
	for _, arg := range args[1:] {
		if arg == "library" {
			compile = sdktest.Library
		} else {
			references = append(references, ts.MkAbs(arg))
		}
	}
	assembly, err := os.ReadFile(compile(t, name, ts.ReadFile(name+".cs"), references...))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(name+".dll"), assembly, 0o644))
}

// scriptSDKHome is "sdk-home", which gives MSBuild and NuGet a home folder of the script's own, and lets no node outlive a build.
func scriptSDKHome(ts *testscript.TestScript, _ bool, _ []string) {
	home := ts.MkAbs("home")
	ts.Check(os.Mkdir(home, 0o700))
	for _, variable := range sdktest.BuildEnvironment(home) {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
}
