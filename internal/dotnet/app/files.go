package app

import (
	"io/fs"
	"os"
)

// Files is where manifests and assemblies are looked for.
type Files interface {
	ReadFile(path string) ([]byte, error)
	// FilesIn returns the sorted names in a folder, without those of folders.
	FilesIn(dir string) ([]string, error)
}

type systemFiles struct{}

func (systemFiles) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }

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
