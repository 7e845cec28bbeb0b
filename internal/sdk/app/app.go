// Package app describes an application to the runtime, as .NET's host does before it starts CoreCLR: which
// assemblies it may load, where they are, and the properties of its AppContext.
//
// It reads NAME.runtimeconfig.json and NAME.deps.json beside the main assembly. Both are optional.
package app

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/sdk"
)

// App is an application and the frameworks under it. It does not change after Load, so goroutines may share it.
type App struct {
	// Main is the absolute path of the main assembly, and BaseDir its folder.
	Main, BaseDir string
	Framework     sdk.Framework
	// Properties are the arguments of AppContext.Setup, sorted by name.
	Properties []Property
	// Configured is those of them that runtimeconfig.json gives.
	Configured map[string]string

	assemblies assemblySet
	isFile     func(path string) bool
}

// Property is an entry of the AppContext.
type Property struct{ Name, Value string }

// Load describes the application whose main assembly, or the SDK's launcher for it, is at path.
// Each error begins with the name of the file at fault.
func Load(path string, framework sdk.Framework) (*App, error) {
	return load(path, framework, true)
}

// Beside is Load that leaves out the class library, for a runtime that has it already.
func Beside(path string, framework sdk.Framework) (*App, error) {
	return load(path, framework, false)
}

// Bare describes a class library with no application on it.
func Bare(framework sdk.Framework) (*App, error) {
	app := &App{BaseDir: "/", Framework: framework, assemblies: assemblySet{}, isFile: func(string) bool { return false }}
	err := app.assemblies.addFramework(framework, false)
	app.setProperties(assets{}, []sdk.Framework{framework})
	return app, err
}

func load(path string, framework sdk.Framework, withClassLibrary bool) (*App, error) {
	main, err := MainAssembly(path)
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(main, filepath.Ext(main))
	config, err := readRuntimeConfig(stem + ".runtimeconfig.json")
	if err != nil {
		return nil, err
	}
	frameworks, err := config.resolveFrameworks(framework)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	own, err := readAssets(systemFiles{}, stem+".deps.json", filepath.Dir(main))
	if err != nil {
		return nil, err
	}

	app := &App{Main: main, BaseDir: filepath.Dir(main), Framework: framework, Configured: config.properties(), assemblies: own.assemblies, isFile: isFile}
	if !withClassLibrary {
		frameworks = frameworks[:len(frameworks)-1]
	}
	for _, shared := range frameworks {
		if err := app.assemblies.addFramework(shared, config.selfContained()); err != nil {
			return nil, err
		}
	}
	app.assemblies.add(assembly{path: main})
	app.setProperties(own, frameworks)
	return app, nil
}

// InMemory describes an application whose files are not on disk.
func InMemory(main, frameworkDir string, assemblies []string, configured map[string]string, isFile func(path string) bool) *App {
	app := &App{Main: main, BaseDir: filepath.Dir(main), Framework: sdk.Framework{Name: sdk.FrameworkName, Dir: frameworkDir},
		Configured: configured, assemblies: assemblySet{}, isFile: isFile}
	for _, path := range assemblies {
		app.assemblies.add(assembly{path: path})
	}
	app.setProperties(assets{}, nil)
	return app
}

func (a *App) setProperties(own assets, frameworks []sdk.Framework) {
	properties := map[string]string{}
	maps.Copy(properties, a.Configured)
	maps.Copy(properties, a.hostProperties(own, frameworks))
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		a.Properties = append(a.Properties, Property{name, properties[name]})
	}
}

// Assemblies returns the files that Resolve finds.
func (a *App) Assemblies() []string { return a.assemblies.paths() }

// Resolve returns the file of the assembly with a simple name, whatever the name's case.
func (a *App) Resolve(simpleName string) (path string, ok bool) {
	found, ok := a.assemblies[strings.ToLower(simpleName)]
	return found.path, ok
}

// ResolveSatellite returns the file of a satellite assembly, such as "Shop.resources" for the culture "de".
func (a *App) ResolveSatellite(simpleName, culture string) (path string, ok bool) {
	for _, folder := range []string{culture, strings.ToLower(culture)} {
		relative := filepath.Join(folder, simpleName+".dll")
		if path := filepath.Join(a.BaseDir, relative); filepath.IsLocal(relative) && a.isFile(path) {
			return path, true
		}
	}
	return "", false
}

// hostProperties returns the properties that describe the application's layout.
func (a *App) hostProperties(own assets, frameworks []sdk.Framework) map[string]string {
	const list = string(os.PathListSeparator)
	nativeDirs, depsFiles := slices.Clone(own.nativeDirs), []string{own.depsFile}
	for _, framework := range frameworks {
		nativeDirs = append(nativeDirs, framework.Dir)
		depsFiles = append(depsFiles, framework.DepsFile())
	}
	baseDir := strings.TrimSuffix(a.BaseDir, "/") + "/"
	return map[string]string{
		"APP_CONTEXT_BASE_DIRECTORY":    baseDir,
		"APP_CONTEXT_DEPS_FILES":        strings.Join(depsFiles, ";"),
		"FX_DEPS_FILE":                  a.Framework.DepsFile(),
		"NATIVE_DLL_SEARCH_DIRECTORIES": strings.Join(nativeDirs, list) + list,
		"PLATFORM_RESOURCE_ROOTS":       baseDir + list,
		"PROBING_DIRECTORIES":           "",
		"RUNTIME_IDENTIFIER":            sdk.RuntimeIdentifier(),
		"TRUSTED_PLATFORM_ASSEMBLIES":   strings.Join(a.assemblies.paths(), list),
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
