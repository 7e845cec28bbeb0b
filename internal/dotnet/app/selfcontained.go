package app

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// HasOwnFramework reports whether the application with a main assembly was published with a copy of the class library.
func HasOwnFramework(main string) bool {
	return isFile(filepath.Join(filepath.Dir(main), sdk.CoreLibName+".dll"))
}

// OwnFramework returns the class library of a self-contained application. The runtime tells the class library's assemblies from
// others by their folder, so it makes one of links to them, under a private folder.
func OwnFramework(main, under string) (sdk.Framework, error) {
	version, names, err := runtimePackOf(strings.TrimSuffix(main, filepath.Ext(main)) + ".deps.json")
	if err != nil {
		return sdk.Framework{}, err
	}
	// Trimming takes away much that the runtime calls. It is seen by the facades, which no program refers to all of.
	for _, facade := range []string{"mscorlib.dll", "WindowsBase.dll"} {
		if !isFile(filepath.Join(filepath.Dir(main), facade)) {
			return sdk.Framework{}, fmt.Errorf("%s: its own class library has been trimmed", main)
		}
	}
	if version.Major != sdk.Major {
		return sdk.Framework{}, fmt.Errorf("%s: its own class library is that of .NET %s", main, version)
	}
	digest := sha256.Sum256([]byte(main))
	dir := filepath.Join(under, fmt.Sprintf("%x", digest[:12]), version.String())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return sdk.Framework{}, err
	}
	for _, name := range append(names, sdk.CoreLibName+".dll") {
		if err := sdk.Link(filepath.Join(filepath.Dir(main), name), filepath.Join(dir, name)); err != nil {
			return sdk.Framework{}, err
		}
	}
	return sdk.OpenFramework(dir)
}

// runtimePackOf returns the version and the assemblies of the class library that a manifest lists.
func runtimePackOf(depsFile string) (version sdk.Version, names []string, err error) {
	var deps manifest
	if _, err := readJSON(systemFiles{}, depsFile, &deps); err != nil {
		return version, nil, err
	}
	for name, lib := range deps.Targets[deps.RuntimeTarget.Name] {
		if !strings.HasPrefix(name, "runtimepack."+sdk.FrameworkName+".Runtime.") {
			continue
		}
		for file := range lib.Runtime {
			names = append(names, path.Base(file))
		}
		version, err = sdk.ParseVersion(path.Base(name))
		return version, names, err
	}
	return version, nil, fmt.Errorf("%s: it does not list the program's own class library", depsFile)
}
