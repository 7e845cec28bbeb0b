package host

import (
	"iter"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

// BundledSymbols returns the PDB that a bundle has for a module, or nil.
func (s *Assemblies) BundledSymbols(module *metadata.Module) []byte {
	path := module.Path()
	return s.files.File(strings.TrimSuffix(path, filepath.Ext(path)) + ".pdb")
}

// Unloaded yields the files that the program may load by name, and has not. Each is open only meanwhile.
func (s *Assemblies) Unloaded() iter.Seq[*metadata.Module] {
	return func(yield func(*metadata.Module) bool) {
		for _, path := range s.app.Assemblies() {
			name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
			if filepath.Dir(path) == s.app.Framework.Dir || s.universe.Default.Loaded(name) != nil {
				continue
			}
			module, err := s.files.OpenAssembly(path, false)
			if err != nil {
				continue
			}
			wantsMore := yield(module)
			_ = module.Close() // Nothing has been written to it.
			if !wantsMore {
				return
			}
		}
	}
}
