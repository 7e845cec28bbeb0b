package host

import (
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

// BundledSymbols returns the PDB that a bundle has for a module, or nil.
func (s *Assemblies) BundledSymbols(module *metadata.Module) []byte {
	path := module.Path()
	return s.files.File(strings.TrimSuffix(path, filepath.Ext(path)) + ".pdb")
}
