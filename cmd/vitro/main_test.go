package main

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vitro/vitro/internal/dotnet/standin"
)

// TestMain makes the test binary the vitro command too, on the PATH of every test.
func TestMain(m *testing.M) {
	if strings.HasSuffix(os.Args[0], standin.Extension) {
		main()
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
