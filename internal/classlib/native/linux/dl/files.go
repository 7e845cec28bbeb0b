package dl

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// openFile opens a library by its path.
func (l *Linker) openFile(t *vm.Thread, system *systemLinker, name string) (platform.Handle, error) {
	if _, isBundled := l.process.Files.InMemory(name); isBundled {
		return l.openBundled(t, system, name, nil)
	}
	// An embedded runtime may have an assembly from a folder that it is not granted. A library could read that folder anyway.
	onDisk, err := l.process.Files.SystemPath(name)
	if err != nil {
		onDisk = name
	}
	if _, err := os.Stat(onDisk); errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s: cannot open shared object file: No such file or directory", name)
	}
	library, err := system.open(t, onDisk)
	if err == nil {
		return library, nil
	}
	if file, failure := elf.Open(onDisk); failure == nil {
		defer file.Close() //nolint:errcheck // It was only read.
		return 0, explain(name, file, err)
	}
	return 0, err
}

// explain names the file in the linker's error. The linker also takes a library for another processor for one that is not there.
func explain(name string, file *elf.File, err error) error {
	switch {
	case file.Machine != elf.EM_X86_64:
		return fmt.Errorf("%s: it is a library for another processor, %s", name, strings.TrimPrefix(file.Machine.String(), "EM_"))
	case strings.HasPrefix(err.Error(), name):
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// openBundled opens a library that lies in memory. The linker cannot see those beside it either, so the ones that it needs are opened
// first, and are then found by their names. Those in neededBy are on their way already.
func (l *Linker) openBundled(t *vm.Thread, system *systemLinker, name string, neededBy []string) (platform.Handle, error) {
	bundled, _ := l.process.Files.InMemory(name)
	file, err := elf.NewFile(bytes.NewReader(bundled.Content()))
	if err != nil {
		return 0, fmt.Errorf("%s: invalid ELF header", name)
	}
	needs, _ := file.ImportedLibraries() // The linker will say what is wrong with the file.
	for _, needed := range needs {
		beside := path.Join(path.Dir(name), needed)
		if _, isBundled := l.process.Files.InMemory(beside); !isBundled || slices.Contains(neededBy, beside) {
			continue
		}
		if _, err := l.openBundled(t, system, beside, append(neededBy, name)); err != nil {
			return 0, err
		}
	}
	shown, err := l.show(name, bundled)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	library, err := system.open(t, shown)
	if err != nil {
		return 0, explain(name, file, err)
	}
	return library, nil
}

// pathForC is a [glibc.Redirect]. As for managed code, a file in memory is copied to the disk before it is changed. If that fails, so
// will the call that asks.
func (l *Linker) pathForC(name string, isChanged bool) string {
	if isChanged {
		_ = l.process.Files.Overlay.CopyToDisk(name)
		return name
	}
	file, isInMemory := l.process.Files.InMemory(name)
	if !isInMemory {
		return name
	}
	shown, _ := l.show(name, file)
	return cmp.Or(shown, name)
}

// show returns a path that the kernel knows for a file in memory.
func (l *Linker) show(name string, file platform.File) (string, error) {
	if known, ok := l.shown.Load(name); ok {
		return known.(string), nil
	}
	shown, err := keepInKernel(path.Base(name), file)
	if err == nil {
		l.shown.Store(name, shown)
	}
	return shown, err
}

// kept gives the path of each content that the kernel has been given. The linker knows a library by its path, so none is ever closed.
var kept struct {
	mu    sync.Mutex
	paths map[[sha256.Size]byte]string
}

func keepInKernel(name string, file platform.File) (string, error) {
	content := file.Content()
	key := sha256.Sum256(content)
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if known, ok := kept.paths[key]; ok {
		return known, nil
	}
	const readAndRun = 0o555
	fd, err := linux.SealedFile(name, content, readAndRun, file.Modified)
	if err != nil {
		return "", err
	}
	if kept.paths == nil {
		kept.paths = map[[sha256.Size]byte]string{}
	}
	kept.paths[key] = fmt.Sprint("/proc/self/fd/", fd)
	return kept.paths[key], nil
}
