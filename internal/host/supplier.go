package host

import (
	"os"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// A Supplier gives a runtime in a sandbox the assemblies and the code that it cannot open itself. It takes no code.
type Supplier interface {
	codecache.Storage
	// Describe is [app.Beside].
	Describe(path string) (*app.App, error)
	// ReadFile returns an assembly or its symbols.
	ReadFile(path string) ([]byte, error)
}

// ReadFile returns an assembly or its symbols, which need not be in a granted folder.
func (s *Assemblies) ReadFile(path string) ([]byte, error) {
	if s.supplier != nil {
		return s.supplier.ReadFile(path)
	}
	return os.ReadFile(path)
}

func (s *Assemblies) describe(path string) (*app.App, error) {
	if s.supplier != nil {
		return s.supplier.Describe(path)
	}
	return app.Beside(path, s.app.Framework)
}

// openFile prefers a mapping to the supplier's copy.
func (s *Assemblies) openFile(path string, inPlace bool) (*metadata.Module, error) {
	module, err := s.files.OpenAssembly(path, inPlace)
	if err == nil || s.supplier == nil {
		return module, err
	}
	content, err := s.supplier.ReadFile(path)
	if err != nil {
		return nil, &metadata.OpenError{Path: path, Err: err}
	}
	return metadata.OpenMemory(path, content, false)
}

// Code returns the code that runtimes have compiled on the class library, and that a cache folder has. The folder may be "".
func (s *Shared) Code(cacheDir string) codecache.Layers {
	layers := codecache.Layers{Memory: s.memory(cacheDir)}
	if cacheDir != "" && BuildID() != "" {
		layers.Folder, _ = codecache.OpenFolder(cacheDir) // A folder that cannot be used only costs time.
	}
	if s.Bundle != nil {
		layers.Bundled = s.Bundle
	}
	layers.Memory.FlushAll()
	return layers
}
