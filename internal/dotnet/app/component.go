package app

import (
	"path/filepath"
	"strings"
)

// A Component is a plug-in: an assembly with dependencies of its own, which shares its application's frameworks.
type Component struct {
	Assemblies, NativeDirs []string
	// Dir holds its main assembly, and the folders of its satellites.
	Dir string
}

// ReadComponent describes the one whose main assembly is at an absolute path.
func ReadComponent(files Files, main string) (Component, error) {
	dir := filepath.Dir(main)
	own, err := readAssets(files, strings.TrimSuffix(main, filepath.Ext(main))+".deps.json", dir)
	if err != nil {
		return Component{}, err
	}
	own.assemblies.add(assembly{path: main})
	return Component{Assemblies: own.assemblies.paths(), NativeDirs: own.nativeDirs, Dir: dir}, nil
}
