package hostpolicy

import (
	"errors"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
)

// files implements [app.Files] with what a runtime can see.
type files struct{ process *platform.Process }

// largestManifest bounds what a program can make Go's heap hold.
const largestManifest = 16 << 20

func (f files) ReadFile(path string) ([]byte, error) {
	switch s, err := f.process.Files.Stat(path); {
	case err != nil:
		return nil, err
	case s.Mode&syscall.S_IFMT != syscall.S_IFREG || s.Size > largestManifest:
		return nil, errors.New("a manifest must be a plain file of at most 16 MB")
	}
	file, err := f.open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, largestManifest))
	return content, errors.Join(err, file.Close())
}

func (f files) FilesIn(dir string) ([]string, error) {
	if names := f.process.Files.List(dir); names != nil {
		return names, nil
	}
	folder, err := f.open(dir)
	if err != nil {
		return nil, err
	}
	entries, err := folder.ReadDir(0)
	return slices.Sorted(slices.Values(app.FileNames(entries))), errors.Join(err, folder.Close())
}

func (f files) open(path string) (*os.File, error) {
	fd, err := f.process.Files.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
