//go:build linux

package isolate

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/embed/wire"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// A supply gives a guest assemblies and compiled code. It takes nothing back.
type supply struct {
	shared *host.Shared
	// frameworks are the folders whose assemblies the guest reads itself.
	frameworks []string

	mu sync.Mutex
	// code has no Memory once it is closed.
	code codecache.Layers
	// admitted has the files that the host has loaded, by their paths. given has the packs that the guest has.
	admitted map[string]admission
	given    map[codecache.Fingerprint]bool
}

func (s *supply) open(config Config) (err error) {
	s.shared, err = config.Share()
	if err != nil {
		return err
	}
	s.admitted = map[string]admission{}
	s.given = map[codecache.Fingerprint]bool{}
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

func (s *supply) serve(request op, x *exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.code.Memory == nil {
		failOn(fs.ErrClosed)
	}
	switch request {
	case opBundle:
		var none codecache.Fingerprint
		wire.Require(s.shared.Image != nil && !s.given[none], "it has no bundle to get")
		s.given[none] = true
		x.putFile(sealedCopies.of(none, s.shared.Image))
	case opDescribe:
		described := s.admitted[x.takeName()].described
		wire.Require(described != nil, "it has asked about a file that it has not been given")
		putData(x, described.Description())
	case opReadFile:
		s.serveFile(x, x.takeName())
	case opReadPack:
		s.servePack(x, takeData[codecache.Fingerprint](x))
	default:
		putData(x, s.identify(x.takeName()))
	}
}

// servePack gives each once, since the guest can keep every copy.
func (s *supply) servePack(x *exchange, name codecache.Fingerprint) {
	if s.given[name] {
		return
	}
	if pack := s.code.Read(name); len(pack) > 0 {
		s.given[name] = true
		x.putFile(sealedCopies.of(name, pack))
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
