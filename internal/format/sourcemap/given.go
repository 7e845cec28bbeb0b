package sourcemap

import "github.com/vitro/vitro/internal/format/metadata"

// SetPDB gives a module's symbols, in place of what is on disk. It comes before the first question about the module.
func (m *Map) SetPDB(module *metadata.Module, content []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	remember(&m.pdbs, module, func() *metadata.PDB {
		pdb, _ := module.OpenPDB(content)
		return pdb
	})
}
