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

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// manifest is a deps.json: for each target, the libraries of an application and their files.
type manifest struct {
	RuntimeTarget struct {
		Name string `json:"name"`
	} `json:"runtimeTarget"`
	Targets   map[string]map[string]library `json:"targets"`
	Libraries map[string]struct {
		// Path is that of the package's folder, under a probing path.
		Path string `json:"path"`
	} `json:"libraries"`
}

// library lists its files by their paths inside the package that they came from.
type library struct {
	Runtime   map[string]asset `json:"runtime"`
	Native    map[string]asset `json:"native"`
	Resources map[string]asset `json:"resources"`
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
	dir string
	// besideDir is the folder of the single file that dir was unpacked from, or "". It has the files that were kept out.
	besideDir string
	// probingDirs hold packages, for the files that dir lacks.
	probingDirs []string

	depsFile                 string
	assemblies               assemblySet
	nativeDirs, resourceDirs []string
	// missing names the assemblies that were probed for and not found.
	missing map[string]error
}

func newAssets(depsFile, dir string) assets {
	return assets{dir: dir, depsFile: depsFile, assemblies: assemblySet{}, missing: map[string]error{}}
}

func readAssets(files Files, depsFile, dir string) (assets, error) {
	result := newAssets(depsFile, dir)
	err := result.read(files)
	return result, err
}

// read adds what the manifest lists or, where there is none, all that is in the folder.
func (a *assets) read(files Files) error {
	exists, err := a.addManifest(files, a.depsFile)
	if a.besideDir != "" {
		a.nativeDirs = appendNew(appendNew(a.nativeDirs, a.besideDir), a.dir)
	}
	if err != nil || exists {
		return err
	}
	a.nativeDirs = appendNew(a.nativeDirs, a.dir)
	a.resourceDirs = []string{a.dir}
	paths, err := assembliesIn(files, a.dir)
	for _, path := range paths {
		a.assemblies.add(assembly{path: path})
	}
	return err
}

func (a *assets) addManifest(files Files, depsFile string) (exists bool, err error) {
	var deps manifest
	exists, err = readJSON(files, depsFile, &deps)
	if err != nil || !exists {
		return exists, err
	}
	libraries, ok := deps.Targets[deps.RuntimeTarget.Name]
	if !ok && len(deps.Targets) > 0 {
		return true, fmt.Errorf("%s: runtimeTarget names %q, which is not among its targets; build the program again",
			depsFile, deps.RuntimeTarget.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		a.addLibrary(libraries[name], cmp.Or(deps.Libraries[name].Path, name), depsFile)
	}
	return true, nil
}

// addAdditional adds the manifests of [Options.AdditionalDeps]. Of a folder, those count that are for the newest patch of
// each framework which is no newer than the one in use.
func (a *assets) addAdditional(list string, frameworks []sdk.Framework) error {
	var manifests []string
	for _, path := range filepath.SplitList(list) {
		if strings.HasSuffix(path, ".deps.json") {
			manifests = append(manifests, path)
			continue
		}
		for _, framework := range frameworks {
			manifests = append(manifests, manifestsFor(filepath.Join(path, "shared", framework.Name), framework.Version)...)
		}
	}
	for _, path := range slices.DeleteFunc(manifests, func(path string) bool { return !isFile(path) }) {
		if _, err := a.addManifest(systemFiles{}, path); err != nil {
			return err
		}
	}
	return nil
}

func manifestsFor(dir string, version sdk.Version) (paths []string) {
	for ; version.Patch >= 0; version.Patch-- {
		folder := filepath.Join(dir, version.String())
		names, err := systemFiles{}.FilesIn(folder)
		if err != nil {
			continue
		}
		for _, name := range names {
			if strings.HasSuffix(name, ".deps.json") {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
		break
	}
	return paths
}

// addLibrary is given the folder that the library's package has under a probing path.
func (a *assets) addLibrary(lib library, folder, depsFile string) {
	for _, file := range lib.files(managedAsset, lib.Runtime) {
		path, ok := a.locate(file, folder)
		candidate := assembly{path: path, version: parseFileVersions(file.AssemblyVersion, file.FileVersion)}
		existing, isKnown := a.assemblies[candidate.key()]
		switch {
		case !ok:
			a.missing[candidate.key()] = fmt.Errorf("%s: it lists %s of %s, which is neither in %s nor under a probing path",
				depsFile, file.inPackage, folder, a.dir)
		case !isKnown || slices.Compare(candidate.version, existing.version) > 0:
			a.assemblies.add(candidate)
		}
	}
	for _, file := range lib.files(nativeAsset, lib.Native) {
		path, _ := a.locate(file, folder)
		a.nativeDirs = appendNew(a.nativeDirs, filepath.Dir(path))
	}
	for _, name := range slices.Sorted(maps.Keys(lib.Resources)) {
		culture := path.Base(path.Dir(name))
		found, _ := a.locate(packageFile{inPackage: name, local: path.Join(culture, path.Base(name))}, folder)
		a.resourceDirs = appendNew(a.resourceDirs, filepath.Dir(filepath.Dir(found)))
	}
}

func appendNew(dirs []string, dir string) []string {
	if slices.Contains(dirs, dir) {
		return dirs
	}
	return append(dirs, dir)
}

// locate looks at the disk only if there is a choice, as .NET's host does.
func (a *assets) locate(file packageFile, folder string) (path string, ok bool) {
	local := filepath.Join(a.dir, file.local)
	if a.besideDir != "" && !isFile(local) {
		local = filepath.Join(a.besideDir, file.local)
	}
	if len(a.probingDirs) == 0 || isFile(local) {
		return local, true
	}
	for _, dir := range a.probingDirs {
		if path := filepath.Join(dir, folder, file.inPackage); isFile(path) {
			return path, true
		}
	}
	return local, false
}

// A packageFile has a path in its package, and one in the application's folder.
type packageFile struct {
	asset
	inPackage, local string
}

// files returns the library's files of one type for this platform. The SDK copies a portable file to the top of the
// application's folder, and leaves a platform's own under runtimes/.
func (l library) files(kind assetType, portable map[string]asset) (files []packageFile) {
	for _, rid := range CompatibleRIDs() {
		for name, file := range l.RuntimeTargets {
			if file.Type == kind && file.RID == rid {
				files = append(files, packageFile{file, name, cmp.Or(file.LocalPath, name)})
			}
		}
		if len(files) > 0 {
			break
		}
	}
	if len(files) == 0 {
		for name, file := range portable {
			files = append(files, packageFile{file, name, cmp.Or(file.LocalPath, path.Base(name))})
		}
	}
	slices.SortFunc(files, func(a, b packageFile) int { return strings.Compare(a.inPackage, b.inPackage) })
	// "_._" is NuGet's way to say that a platform needs no file.
	return slices.DeleteFunc(files, func(file packageFile) bool { return path.Base(file.local) == "_._" })
}

// CompatibleRIDs returns the runtime identifiers whose files serve here, the most specific first.
func CompatibleRIDs() []string {
	rid := sdk.RuntimeIdentifier()
	return []string{rid, runtime.GOOS, "unix" + strings.TrimPrefix(rid, runtime.GOOS), "unix", "any"}
}
