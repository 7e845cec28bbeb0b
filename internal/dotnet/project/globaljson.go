package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// ChoosesTestingPlatform reports whether the global.json that governs an absolute folder has tests run by
// Microsoft.Testing.Platform, and not by VSTest.
func ChoosesTestingPlatform(dir string) (bool, error) {
	for _, dir := range ancestors(dir) {
		path := filepath.Join(dir, "global.json")
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var settings struct {
			Test struct {
				Runner string `json:"runner"`
			} `json:"test"`
		}
		if err == nil {
			err = sdk.DecodeJSON(text, &settings)
		}
		if err != nil {
			return false, sdk.FileError(path, err)
		}
		return strings.EqualFold(settings.Test.Runner, "Microsoft.Testing.Platform"), nil
	}
	return false, nil
}
