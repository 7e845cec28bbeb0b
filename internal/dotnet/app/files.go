package app

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Files is where manifests and assemblies are looked for.
type Files interface {
	ReadFile(path string) ([]byte, error)
	// FilesIn returns the sorted names in a folder, without those of folders.
	FilesIn(dir string) ([]string, error)
}

type systemFiles struct{}

func (systemFiles) ReadFile(path string) ([]byte, error) {
	const mostBytes = 64 << 20
	file, err := os.OpenFile(path, sdk.ToReadAtOnce, 0)
	if err != nil {
		return nil, err
	}
	return sdk.ReadRegular(file, mostBytes)
}

// checkUntrusted refuses a manifest that leads to another's file, or that would take long to work through.
func checkUntrusted(manifests ...string) error {
	const mostBytes = 2 << 20
	for _, path := range manifests {
		if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > mostBytes) {
			return fmt.Errorf("%s: a sandbox takes only a manifest that is a regular file of up to 2 MB", path)
		}
	}
	return nil
}

func (systemFiles) FilesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	return FileNames(entries), err
}

// FileNames leaves out the folders.
func FileNames(entries []fs.DirEntry) []string {
	names := make([]string, 0, len(entries))
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}
