package app

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/sdk"
)

// manifest is a deps.json: for each target, the libraries of an application and their files.
type manifest struct {
	RuntimeTarget struct {
		Name string `json:"name"`
	} `json:"runtimeTarget"`
	Targets map[string]map[string]library `json:"targets"`
}

// library lists its files by their paths inside the package that they came from.
type library struct {
	Runtime map[string]asset `json:"runtime"`
	Native  map[string]asset `json:"native"`
	// RuntimeTargets are files for particular platforms, which replace the portable ones of the same type.
	RuntimeTargets map[string]asset `json:"runtimeTargets"`
}

type assetType string

const (
	managedAsset assetType = "runtime"
	nativeAsset  assetType = "native"
)

type asset struct {
	AssemblyVersion string    `json:"assemblyVersion"`
	FileVersion     string    `json:"fileVersion"`
	LocalPath       string    `json:"localPath"`
	RID             string    `json:"rid"`
	Type            assetType `json:"assetType"`
}

// assets are the files of an application or of a framework.
type assets struct {
	depsFile   string
	assemblies assemblySet
	nativeDirs []string
}

// readAssets returns what a manifest lists or, where there is none, all that is in the folder.
func readAssets(files Files, depsFile, dir string) (assets, error) {
	result := assets{depsFile: depsFile, assemblies: assemblySet{}}
	var deps manifest
	exists, err := readJSON(files, depsFile, &deps)
	if err != nil {
		return assets{}, err
	}
	if !exists {
		result.nativeDirs = []string{dir}
		paths, err := assembliesIn(files, dir)
		for _, path := range paths {
			result.assemblies.add(assembly{path: path})
		}
		return result, err
	}
	libraries, ok := deps.Targets[deps.RuntimeTarget.Name]
	if !ok && len(deps.Targets) > 0 {
		return assets{}, fmt.Errorf("%s: runtimeTarget names %q, which is not among its targets; build the program again", depsFile, deps.RuntimeTarget.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		result.addLibrary(libraries[name], dir)
	}
	return result, nil
}

func (a *assets) addLibrary(lib library, dir string) {
	for relative, file := range lib.files(managedAsset, lib.Runtime) {
		candidate := assembly{path: filepath.Join(dir, relative), version: parseFileVersions(file.AssemblyVersion, file.FileVersion)}
		if existing, ok := a.assemblies[candidate.key()]; !ok || slices.Compare(candidate.version, existing.version) > 0 {
			a.assemblies.add(candidate)
		}
	}
	for relative := range lib.files(nativeAsset, lib.Native) {
		if folder := filepath.Join(dir, path.Dir(relative)); !slices.Contains(a.nativeDirs, folder) {
			a.nativeDirs = append(a.nativeDirs, folder)
		}
	}
}

// files returns the library's files of one type for this platform, by their paths from the application's folder.
// The SDK copies a portable file to the top of that folder, and leaves a platform's own under runtimes/.
func (l library) files(kind assetType, portable map[string]asset) map[string]asset {
	files := map[string]asset{}
	for _, rid := range compatibleRIDs() {
		for name, file := range l.RuntimeTargets {
			if file.Type == kind && file.RID == rid {
				files[cmp.Or(file.LocalPath, name)] = file
			}
		}
		if len(files) > 0 {
			break
		}
	}
	if len(files) == 0 {
		for name, file := range portable {
			files[cmp.Or(file.LocalPath, path.Base(name))] = file
		}
	}
	// "_._" is NuGet's way to say that a platform needs no file.
	maps.DeleteFunc(files, func(name string, _ asset) bool { return path.Base(name) == "_._" })
	return files
}

// compatibleRIDs returns the runtime identifiers whose files serve here, the most specific first.
func compatibleRIDs() []string {
	rid := sdk.RuntimeIdentifier()
	return []string{rid, runtime.GOOS, "unix" + strings.TrimPrefix(rid, runtime.GOOS), "unix", "any"}
}
