//go:build linux

package isolate

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// An admission lets the guest have a file, and the assemblies in and under its folder.
//
// The guest may be able to put links in their places. So both are known by what they were when the host named them.
type admission struct {
	file, folder fs.FileInfo
	// described is nil unless the guest is to ask for that.
	described *app.App
}

// admitToLoad returns the path by which the guest knows a file. Only the runtime's own assemblies have manifests, and not a scope's.
func (s *supply) admitToLoad(path string, hasManifests bool) (known string, err error) {
	if _, isShared := s.shared.App.Resolve(strings.TrimSuffix(filepath.Base(path), ".dll")); isShared && hasManifests {
		return filepath.Base(path), nil
	}
	known, err = filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if !hasManifests {
		return known, s.admit(known, nil)
	}
	described, err := app.Options{IsUntrusted: true}.Beside(path, s.shared.App.Framework)
	if err != nil {
		return "", err
	}
	// Through a link, the assemblies are those beside its target.
	return described.Main, s.admit(described.Main, described)
}

func (s *supply) admit(path string, described *app.App) (err error) {
	a := admission{described: described}
	a.file, err = os.Stat(path)
	if err == nil {
		a.folder, err = os.Stat(filepath.Dir(path))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if described == nil {
		a.described = s.admitted[path].described
	}
	if err == nil {
		s.admitted[path] = a
	}
	return err
}

// serveFile needs the lock.
func (s *supply) serveFile(x *exchange, path string) {
	file, isNamed := s.openFile(path)
	if file == nil {
		failOn(syscall.ENOENT)
	}
	defer file.Close() //nolint:errcheck // It is only read.
	info, err := file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular() || !isNamed && !isOfProgram(path, file):
		failOn(syscall.ENOENT)
	case isNamed && !isOfProgram(".dll", file):
		x.PutString(strings.Repeat("no assembly ", 8)) // The guest then says so, as it would of the file.
		return
	}
	x.charge(info.Size())
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	failOn(withoutText(err))
	x.PutBytes(content)
}

// openFile returns nil for a file that the guest may not have. It follows no link out of a folder, but for a file that the host has named.
func (s *supply) openFile(path string) (file *os.File, isNamed bool) {
	if a, ok := s.admitted[path]; ok {
		file, _ = os.OpenFile(path, sdk.ToReadAtOnce, 0) // Stat fails then.
		if info, err := file.Stat(); err == nil && os.SameFile(info, a.file) {
			return file, true
		}
		_ = file.Close()
	}
	for named, a := range s.admitted {
		if within, err := filepath.Rel(filepath.Dir(named), path); err == nil && filepath.IsLocal(within) {
			if file := openWithin(filepath.Dir(named), a.folder, within); file != nil {
				return file, false
			}
		}
	}
	return nil, false
}

// openWithin returns nil if it fails, or the folder is not the one that it was. An error would tell what is there.
func openWithin(dir string, folder fs.FileInfo, name string) *os.File {
	root, err := os.OpenRoot(dir + "/.") // That keeps a FIFO from being opened.
	if err != nil {
		return nil
	}
	defer root.Close() //nolint:errcheck // It was only opened.
	if info, err := root.Stat("."); err != nil || !os.SameFile(info, folder) {
		return nil
	}
	file, _ := root.OpenFile(name, sdk.ToReadAtOnce, 0)
	return file
}

// isOfProgram reports whether a file is an assembly or its symbols, by both its name and its first bytes.
func isOfProgram(name string, file io.ReaderAt) bool {
	signatures := map[string]string{".dll": "MZ", ".exe": "MZ", ".pdb": "BSJB"}
	signature := signatures[strings.ToLower(filepath.Ext(name))]
	start := make([]byte, len(signature))
	_, err := file.ReadAt(start, 0)
	return signature != "" && err == nil && bytes.Equal(start, []byte(signature))
}
