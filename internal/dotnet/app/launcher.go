package app

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// MainAssembly returns the real path of the assembly that a user means by path.
func MainAssembly(path string) (string, error) {
	if err := sdk.CheckFile(path); err != nil {
		return "", err
	}
	// As on .NET, a link stands for its target, beside which the application's other files are.
	target, err := sdk.RealPath(path)
	if err != nil {
		return "", err
	}
	native := IsExecutable(target)
	if launched := strings.TrimSuffix(target, ".exe") + ".dll"; (native || filepath.Ext(target) == ".exe") && isFile(launched) {
		return launched, nil
	}
	if native {
		return "", fmt.Errorf("%s: a native file, not a .NET assembly; if it is a launcher, its .dll must be beside it", path)
	}
	return target, nil
}

// IsExecutable reports whether a file is one of the system's own, as the SDK's launchers and single files are.
func IsExecutable(path string) bool { return sdk.BeginsWith(path, "\x7fELF") }

// Owns reports whether a real path is the application's single file, or one of the SDK's launchers in its folder.
func (a *App) Owns(path string) bool {
	if a.SingleFile != nil && path == a.SingleFile.Path {
		return true
	}
	dir, _ := filepath.EvalSymlinks(a.BaseDir) // If it is gone, it holds none.
	return filepath.Dir(path) == dir && isFile(path+".dll") && isFile(path+".runtimeconfig.json") && IsExecutable(path)
}
