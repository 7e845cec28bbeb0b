package sdk_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func coreLib(root, version string) string {
	return root + "/shared/Microsoft.NETCore.App/" + version + "/System.Private.CoreLib.dll"
}

func TestDefaultRootsOrder(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"real/dotnet": "", "bin/other": ""})
	if err := os.Symlink("../real/dotnet", filepath.Join(dir, "bin/dotnet")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DOTNET_ROOT", dir+"/chosen/")
	t.Setenv("PATH", dir+"/bin")
	t.Setenv("XDG_CACHE_HOME", dir+"/cache")
	roots := sdk.DefaultRoots()
	got := sdk.Roots{roots[0], roots[1], roots[2], roots[len(roots)-1]}
	installed := sdk.Root(dir + "/cache/vitro/sdk/lib/dotnet")
	want := sdk.Roots{sdk.Root(dir + "/chosen"), sdk.Root(dir + "/real"), "/usr/share/dotnet", installed}
	if !slices.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFindFrameworkTakesTheNewestOfTheFirstRoot(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{
		coreLib("old", "9.0.4"): "", coreLib("first", "10.0.9"): "", coreLib("first", "10.0.12"): "",
		coreLib("first", "10.0.12-rc.1"): "", coreLib("first", "11.0.0"): "", coreLib("second", "10.0.20"): "",
		"first/shared/Microsoft.NETCore.App/10.0.13/leftover": "",
	})
	roots := sdk.Roots{sdk.Root(dir + "/absent"), sdk.Root(dir + "/old"), sdk.Root(dir + "/first"), sdk.Root(dir + "/second")}
	framework, err := roots.FindFramework()
	if want := filepath.Join(dir, coreLib("first", "10.0.12")); err != nil || framework.CoreLib() != want {
		t.Errorf("got %+v, %v; want %s", framework, err, want)
	}
	if _, err := roots[:2].FindFramework(); !errors.Is(err, sdk.ErrNotFound) {
		t.Errorf("without .NET 10: got %v", err)
	}
	if _, err := roots.FindSDK(); !errors.Is(err, sdk.ErrNotFound) {
		t.Errorf("without an SDK: got %v", err)
	}
}

func TestOpenFramework(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{"9.0.4/System.Private.CoreLib.dll": "", "copy/System.Private.CoreLib.dll": ""})
	if _, err := sdk.OpenFramework(dir + "/copy"); err != nil {
		t.Errorf("a renamed copy: %v", err)
	}
	for folder, want := range map[string]string{
		"9.0.4":  "the class library of .NET 9.0.4",
		"absent": "no such folder",
		".":      "has no System.Private.CoreLib.dll",
	} {
		if _, err := sdk.OpenFramework(filepath.Join(dir, folder)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", folder, err, want)
		}
	}
}

func TestVersionOrder(t *testing.T) {
	var previous sdk.Version
	for _, text := range []string{"3.1", "9.0.4", "10.0.0-preview.7", "10.0.0-rc.2+abc", "10.0.0", "10.0.9", "10.0.12"} {
		version, err := sdk.ParseVersion(text)
		if err != nil || version.Compare(previous) <= 0 || previous.Compare(version) >= 0 {
			t.Errorf("%s (%v) is not after %s", text, err, previous)
		}
		previous = version
	}
	for _, text := range []string{"", "10", "net10.0", "1.2.3.4", "10.x"} {
		if version, err := sdk.ParseVersion(text); err == nil {
			t.Errorf("%q parsed as %s", text, version)
		}
	}
}
