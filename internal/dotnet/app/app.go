// Package app describes an application to the runtime, as .NET's host does before it starts CoreCLR: which
// assemblies it may load, where they are, and the properties of its AppContext.
//
// It reads NAME.runtimeconfig.json and NAME.deps.json beside the main assembly. Both are optional.
package app

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// App is an application and the frameworks under it. It does not change after Load, so goroutines may share it.
type App struct {
	// Main is the absolute path of the main assembly, and BaseDir its folder.
	Main, BaseDir string
	Framework     sdk.Framework
	// SingleFile is nil unless the application runs from one. BaseDir is then usually that file's folder.
	SingleFile *SingleFile
	// Properties are the arguments of AppContext.Setup, sorted by name.
	Properties []Property
	// Configured is those of them that runtimeconfig.json gives.
	Configured map[string]string

	assemblies assemblySet
	// resourceDirs hold folders of satellites, as BaseDir does.
	resourceDirs []string
	isFile       func(path string) bool
}

// Property is an entry of the AppContext.
type Property struct{ Name, Value string }

// Load describes the application whose main assembly, or the SDK's launcher for it, is at path.
// Each error begins with the name of the file at fault.
func Load(path string, framework sdk.Framework) (*App, error) {
	return Options{}.Load(path, framework)
}

// Load is [Load] with options. The environment's variables fill in those that are not given.
func (o Options) Load(path string, framework sdk.Framework) (*App, error) {
	return o.withEnvironment().load(path, framework, true)
}

// Beside is Load that leaves out the class library, for a runtime that has it already.
func Beside(path string, framework sdk.Framework) (*App, error) {
	return Options{}.Beside(path, framework)
}

// Beside is [Beside] with options.
func (o Options) Beside(path string, framework sdk.Framework) (*App, error) {
	// What is already running serves, whatever the assembly's policy.
	o.RollForward = string(rollMajor)
	return o.load(path, sdk.Framework{Name: framework.Name, Dir: framework.Dir}, false)
}

// Bare describes a class library with no application on it.
func Bare(framework sdk.Framework) (*App, error) {
	app := &App{BaseDir: "/", Framework: framework, assemblies: assemblySet{}, isFile: func(string) bool { return false }}
	err := app.assemblies.addFramework(framework, false)
	app.setProperties(assets{}, []sdk.Framework{framework})
	return app, err
}

func (o Options) load(path string, framework sdk.Framework, withClassLibrary bool) (*App, error) {
	main, err := MainAssembly(path)
	if err != nil {
		return nil, err
	}
	for _, given := range []string{o.RuntimeConfig, o.DepsFile} {
		if given != "" && !isFile(given) {
			return nil, fmt.Errorf("%s: no such file", given)
		}
	}
	stem := strings.TrimSuffix(main, filepath.Ext(main))
	if o.IsUntrusted {
		if err := checkUntrusted(stem+".runtimeconfig.json", stem+".runtimeconfig.dev.json", stem+".deps.json"); err != nil {
			return nil, err
		}
	}
	config, err := readRuntimeConfig(cmp.Or(o.RuntimeConfig, stem+".runtimeconfig.json"))
	if err != nil {
		return nil, err
	}
	if o.IsUntrusted {
		config.ProbingPaths = nil
	}
	frameworks, err := config.resolveFrameworks(framework, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// The application's folder is that of its manifest.
	depsFile, err := filepath.Abs(cmp.Or(o.DepsFile, stem+".deps.json"))
	if err != nil {
		return nil, err
	}
	own := newAssets(depsFile, filepath.Dir(depsFile))
	own.probingDirs = config.probingDirs(o.ProbingPaths)
	if o.SingleFile != nil {
		own.besideDir = filepath.Dir(o.SingleFile.Path)
	}
	err = own.read(systemFiles{})
	if err == nil && !config.selfContained() {
		err = own.addAdditional(o.AdditionalDeps, frameworks)
	}
	if err != nil {
		return nil, err
	}

	app := &App{Main: main, BaseDir: own.dir, Framework: frameworks[len(frameworks)-1], Configured: config.properties(),
		SingleFile: o.SingleFile, assemblies: own.assemblies, resourceDirs: own.resourceDirs, isFile: isFile}
	if o.SingleFile != nil && !o.SingleFile.RunsUnpacked {
		app.BaseDir = own.besideDir
	}
	if !withClassLibrary {
		frameworks = frameworks[:len(frameworks)-1]
	}
	for _, shared := range frameworks {
		if err := app.assemblies.addFramework(shared, config.selfContained()); err != nil {
			return nil, err
		}
	}
	app.assemblies.add(assembly{path: main})
	for _, name := range slices.Sorted(maps.Keys(own.missing)) {
		if _, ok := app.assemblies[name]; !ok && withClassLibrary {
			return nil, own.missing[name]
		}
	}
	app.setProperties(own, frameworks)
	return app, nil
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
	if ok {
		return found.path, true
	}
	return a.probe(filepath.SplitList(a.Configured["APP_PATHS"]), simpleName+".dll")
}

// probe returns the first file that one of some folders has under one of some names.
func (a *App) probe(dirs []string, names ...string) (path string, ok bool) {
	for _, dir := range dirs {
		for _, name := range names {
			if path := filepath.Join(dir, name); filepath.IsLocal(name) && a.isFile(path) {
				return path, true
			}
		}
	}
	return "", false
}

// ResolveSatellite returns the file of a satellite assembly, such as "Shop.resources" for the culture "de".
func (a *App) ResolveSatellite(simpleName, culture string) (path string, ok bool) {
	file := "/" + simpleName + ".dll"
	return a.probe(append(slices.Clip(a.resourceDirs), a.BaseDir), culture+file, strings.ToLower(culture)+file)
}

// hostProperties returns the properties that describe the application's layout.
func (a *App) hostProperties(own assets, frameworks []sdk.Framework) map[string]string {
	nativeDirs := slices.Clone(own.nativeDirs)
	var depsFiles []string
	if a.SingleFile == nil || a.SingleFile.RunsUnpacked {
		depsFiles = append(depsFiles, own.depsFile)
	}
	for _, framework := range frameworks {
		nativeDirs = append(nativeDirs, framework.Dir)
		depsFiles = append(depsFiles, framework.DepsFile())
	}
	baseDir := strings.TrimSuffix(a.BaseDir, "/") + "/"
	return map[string]string{
		"APP_CONTEXT_BASE_DIRECTORY":    baseDir,
		"APP_CONTEXT_DEPS_FILES":        strings.Join(depsFiles, ";"),
		"FX_DEPS_FILE":                  a.Framework.DepsFile(),
		"NATIVE_DLL_SEARCH_DIRECTORIES": folderList(nativeDirs),
		"PLATFORM_RESOURCE_ROOTS":       folderList(own.resourceDirs),
		"PROBING_DIRECTORIES":           joinTerminated(own.probingDirs, pathList),
		"RUNTIME_IDENTIFIER":            sdk.RuntimeIdentifier(),
		"TRUSTED_PLATFORM_ASSEMBLIES":   strings.Join(a.assemblies.paths(), pathList),
	}
}

const pathList = string(os.PathListSeparator)

// folderList ends each folder's path with a slash.
func folderList(dirs []string) string { return joinTerminated(dirs, "/"+pathList) }

func joinTerminated(paths []string, end string) string {
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(strings.TrimSuffix(path, "/") + end)
	}
	return list.String()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
