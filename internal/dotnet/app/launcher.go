package app

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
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
	target, err := filepath.Abs(path)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil {
		return "", sdk.FileError(path, err)
	}
	magic, err := readMagic(target)
	if err != nil {
		return "", sdk.FileError(path, err)
	}
	native := bytes.HasPrefix(magic, []byte("\x7fELF"))
	if launched := strings.TrimSuffix(target, ".exe") + ".dll"; (native || filepath.Ext(target) == ".exe") && isFile(launched) {
		return launched, nil
	}
	if native {
		return "", fmt.Errorf("%s: a native file, not a .NET assembly; if it is a launcher, its .dll must be beside it", path)
	}
	return target, nil
}

func readMagic(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	magic, err := io.ReadAll(io.LimitReader(file, 4))
	return magic, errors.Join(err, file.Close())
}
