package main

import (
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vitro/vitro/internal/dotnet/standin"
)

// TestMain makes the test binary the vitro command too, on the PATH of every test.
func TestMain(m *testing.M) {
	if strings.HasSuffix(os.Args[0], standin.Extension) {
		main()
	}
	// Under nohup or in the background, the programs would inherit that these are ignored. A handler is not inherited.
	if strings.HasSuffix(os.Args[0], ".test") {
		for _, ignored := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
			if signal.Ignored(ignored) {
				signal.Notify(make(chan os.Signal, 1), ignored)
			}
		}
	}
	testscript.Main(m, map[string]func(){"vitro": main, "miscompiling-vitro": miscompilingMain, surveyingName: surveyingMain})
}

func isBuiltWith(setting, value string) bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: setting, Value: value})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}
