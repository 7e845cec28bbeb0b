package host

import (
	"errors"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// A Shared is a class library that embedded runtimes have in common, with the code that has been compiled on it. It
// lasts as long as the process, and holds nothing that a program can change.
type Shared struct {
	// App has the assemblies of the framework, or all those of the Bundle.
	App *app.App
	// Bundle may be nil.
	Bundle *bundle.Bundle
	// Image is the bytes of that.
	Image []byte

	modules memo[string, *metadata.Module]
	// code has a memory for each cache folder, so that each folder comes to hold all the code that its runtimes use.
	code memo[string, *codecache.Memory]
}

// A memo keeps what was made without an error. Its zero value is ready.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) get(key K, create func() (V, error)) (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, ok := m.values[key]; ok {
		return known, nil
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	value, err := create()
	if err == nil {
		m.values[key] = value
	}
	return value, err
}

var (
	sharedFrameworks memo[sdk.Framework, *Shared]
	sharedBundles    memo[bundle.Digest, *Shared]
)

// ShareFramework returns the class library in a folder, or the installed one for "".
func ShareFramework(dir string) (*Shared, error) {
	framework, err := sdk.FindFramework(dir)
	if err != nil {
		return nil, err
	}
	return sharedFrameworks.get(framework, func() (*Shared, error) {
		bare, err := app.Bare(framework)
		return &Shared{App: bare}, err
	})
}

// ShareBundle returns the class library in a bundle. It keeps a copy of the bytes, outside Go's heap.
func ShareBundle(data []byte) (*Shared, error) {
	digest, err := bundle.DigestOf(data)
	if err != nil {
		return nil, err
	}
	return sharedBundles.get(digest, func() (*Shared, error) {
		if err := bundle.Verify(data); err != nil {
			return nil, err
		}
		region, err := mem.Reserve(mem.Len(data))
		if err != nil {
			return nil, err
		}
		mem.Put(region.Base, data)
		shared, err := ShareImage(region.Base.Bytes(mem.Len(data)))
		err = errors.Join(err, region.Seal())
		if err != nil {
			return nil, errors.Join(err, region.Release())
		}
		return shared, nil
	})
}

// ShareImage is ShareBundle for bytes that have been verified, and that stay where they are, outside Go's heap.
func ShareImage(image []byte) (*Shared, error) {
	b, err := bundle.Decode(image)
	if err != nil {
		return nil, err
	}
	return &Shared{App: b.App(), Bundle: b, Image: image}, nil
}

func (s *Shared) module(path string, open func() (*metadata.Module, error)) (*metadata.Module, error) {
	return s.modules.get(path, func() (*metadata.Module, error) {
		module, err := open()
		if err != nil {
			return nil, err
		}
		return module, module.Share()
	})
}

func (s *Shared) memory(cacheDir string) *codecache.Memory {
	memory, _ := s.code.get(cacheDir, func() (*codecache.Memory, error) { return new(codecache.Memory), nil })
	return memory
}
