package sdk_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestWebFrameworkOfSetupServesAnotherInstallation(t *testing.T) {
	const webDir = "vitro/sdk/lib/dotnet/shared/Microsoft.AspNetCore.App/10.9.1"
	const coreDir = "system/shared/Microsoft.NETCore.App/10.0.1"
	dir := sdktest.Folder(t, map[string]string{
		webDir + "/Microsoft.AspNetCore.App.deps.json": "{}",
		coreDir + "/System.Private.CoreLib.dll":        "",
	})
	t.Setenv("XDG_CACHE_HOME", dir)
	classLibrary, err := sdk.OpenFramework(filepath.Join(dir, coreDir))
	if err != nil {
		t.Fatal(err)
	}
	web, _ := classLibrary.Sibling(sdk.WebFrameworkName, func(v sdk.Version) bool { return v.Minor == 9 })
	if web.Dir != filepath.Join(dir, webDir) {
		t.Errorf("found %+v", web)
	}
	_, err = sdk.Roots{sdk.Root(filepath.Join(dir, "system"))}.FindWebFramework()
	if !errors.Is(err, sdk.ErrNotFound) || !strings.Contains(err.Error(), `run "vitro setup"`) {
		t.Errorf("an installation without it gave %v", err)
	}
}
