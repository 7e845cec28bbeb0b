package app

import (
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// InMemory is an application whose files are not on disk.
type InMemory struct {
	Main, FrameworkDir string
	// BaseDir is where the program looks for its other files. It need not be the folder of Main.
	BaseDir    string
	Assemblies []string
	// NativeDirs are the folders of its native libraries, as paths from BaseDir. That itself is searched after them.
	NativeDirs []string
	// Configured has the properties of its runtimeconfig.json.
	Configured map[string]string
	// IsFile reports whether a path is one of its files.
	IsFile func(path string) bool
}

// App describes the application.
func (m InMemory) App() *App {
	own := assets{resourceDirs: []string{filepath.Dir(m.Main)}}
	for _, dir := range m.NativeDirs {
		own.nativeDirs = append(own.nativeDirs, filepath.Join(m.BaseDir, dir))
	}
	own.nativeDirs = appendNew(own.nativeDirs, m.BaseDir)
	if depsFile := strings.TrimSuffix(m.Main, filepath.Ext(m.Main)) + ".deps.json"; m.IsFile(depsFile) {
		own.depsFile = depsFile
	}
	app := &App{Main: m.Main, BaseDir: m.BaseDir, Framework: sdk.Framework{Name: sdk.FrameworkName, Dir: m.FrameworkDir},
		Configured: m.Configured, assemblies: assemblySet{}, resourceDirs: own.resourceDirs, isFile: m.IsFile}
	for _, path := range m.Assemblies {
		app.assemblies.add(assembly{path: path})
	}
	app.setProperties(own, nil)
	return app
}
