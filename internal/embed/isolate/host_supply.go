//go:build linux

package isolate

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/embed/wire"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// A supply gives a guest assemblies and compiled code. It takes nothing back.
type supply struct {
	shared    *host.Shared
	mostBytes int64
	// frameworks are the folders whose assemblies the guest reads itself.
	frameworks []string

	// mu is held throughout a request, so that a guest has the host read only one file at a time.
	mu sync.Mutex
	// code has no Memory once it is closed.
	code codecache.Layers
	// named has the files that the host has loaded.
	named []string
}

func (s *supply) open(config Config) (err error) {
	s.shared, err = config.Share()
	if err != nil {
		return err
	}
	s.mostBytes = config.MaxMemory
	s.frameworks = []string{s.shared.App.Framework.Dir}
	if config.program != nil && config.program.webFramework != "" {
		s.frameworks = append(s.frameworks, config.program.webFramework)
	}
	s.code = s.shared.Code(config.CacheDir)
	prime(config.Settings, s.shared, s.code)
	return nil
}

func (s *supply) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.code.Folder != nil {
		_ = s.code.Folder.Close() // It was only opened.
	}
	s.code = codecache.Layers{}
}

// admit lets the guest have a file, and the assemblies in and under its folder. It returns the path by which the guest knows it.
func (s *supply) admit(path string) (absolute string, err error) {
	if _, isShared := s.shared.App.Resolve(strings.TrimSuffix(filepath.Base(path), ".dll")); isShared {
		return filepath.Base(path), nil
	}
	absolute, err = filepath.Abs(path)
	if err != nil {
		return "", err
	}
	names := []string{absolute}
	// Through a link, the assemblies are those beside its target.
	if main, err := app.MainAssembly(absolute); err == nil {
		names = append(names, main)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		if !slices.Contains(s.named, name) {
			s.named = append(s.named, name)
		}
	}
	return absolute, nil
}

func (s *supply) serve(request op, x *exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.code.Memory == nil {
		failOn(fs.ErrClosed)
	}
	switch request {
	case opBundle:
		wire.Require(s.shared.Image != nil, "it has no bundle")
		x.putFile(sealedCopies.of(codecache.Fingerprint{}, s.shared.Image))
	case opDescribe:
		path := x.takeName()
		wire.Require(slices.Contains(s.named, path), "it has asked about a file that it has not been given")
		described, err := app.Beside(path, s.shared.App.Framework)
		failOn(err)
		putData(x, described.Description())
	case opReadFile:
		content, err := s.read(x.takeName())
		failOn(withoutText(err))
		x.PutBytes(content)
	case opReadPack:
		name := takeData[codecache.Fingerprint](x)
		if pack := s.code.Read(name); len(pack) > 0 {
			x.putFile(sealedCopies.of(name, pack))
		}
	default:
		putData(x, s.identify(x.takeName()))
	}
}

// identify returns zero for a file that is in neither the bundle nor a framework.
func (s *supply) identify(path string) (content codecache.Fingerprint) {
	switch {
	case s.shared.Bundle != nil:
		return s.shared.Bundle.Identify(path, nil)
	case path == filepath.Clean(path) && slices.Contains(s.frameworks, filepath.Dir(path)):
		return s.code.Identify(path, nil)
	}
	return content
}

// read needs the lock.
func (s *supply) read(path string) ([]byte, error) {
	file, isNamed, err := s.openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(), !isNamed && !isOfProgram(path, file):
		return nil, syscall.ENOENT
	case info.Size() > s.mostBytes:
		return nil, syscall.ENOMEM
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, err
}

// openFile follows no link out of a folder, but for a file that the host has named itself.
func (s *supply) openFile(path string) (file *os.File, isNamed bool, err error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	if slices.Contains(s.named, path) {
		file, err = os.OpenFile(path, flags, 0)
		return file, true, err
	}
	for _, named := range s.named {
		dir := filepath.Dir(named)
		if within, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(within) {
			file, err = openWithin(dir, within, flags)
			return file, false, err
		}
	}
	return nil, false, syscall.ENOENT
}

func openWithin(dir, name string, flags int) (*os.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // It was only opened.
	file, err := root.OpenFile(name, flags, 0)
	if err != nil {
		return nil, syscall.ENOENT // Any other error would tell what is there.
	}
	return file, nil
}

// isOfProgram reports whether a file is an assembly or its symbols, by both its name and its first bytes.
func isOfProgram(name string, file io.ReaderAt) bool {
	signatures := map[string]string{".dll": "MZ", ".exe": "MZ", ".pdb": "BSJB"}
	signature := signatures[strings.ToLower(filepath.Ext(name))]
	start := make([]byte, len(signature))
	_, err := file.ReadAt(start, 0)
	return signature != "" && err == nil && bytes.Equal(start, []byte(signature))
}

// sealedCopies holds files of packs and bundles, which all guests of the process map.
var sealedCopies = sealedSet{all: map[sealedKey]*os.File{}}

type sealedSet struct {
	mu  sync.Mutex
	all map[sealedKey]*os.File
}

// A sealedKey tells the versions of a pack apart by where they lie, which it keeps from being used again.
type sealedKey struct {
	name  codecache.Fingerprint
	start *byte
}

// of returns a descriptor of the caller's own.
func (set *sealedSet) of(name codecache.Fingerprint, content []byte) (*os.File, error) {
	const mostFiles = 64
	key := sealedKey{name, &content[0]}
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.all[key] == nil {
		file, err := sandbox.Sealed("vitro-code", content)
		if err != nil {
			return nil, err
		}
		for other, older := range set.all {
			if isOutdated := other.name == name && name != (codecache.Fingerprint{}); isOutdated || len(set.all) >= mostFiles {
				_ = older.Close() // Guests have their own.
				delete(set.all, other)
			}
		}
		set.all[key] = file
	}
	return sandbox.Duplicate(set.all[key])
}
