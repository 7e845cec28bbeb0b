package sdk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Framework is a folder of class library assemblies, such as shared/Microsoft.NETCore.App/10.0.1.
type Framework struct {
	Name string
	// Dir is absolute.
	Dir string
	// Version is read from the folder's name. It is zero for a copy that was given another name.
	Version Version
}

// CoreLib returns the path of System.Private.CoreLib.
func (f Framework) CoreLib() string { return filepath.Join(f.Dir, CoreLibName+".dll") }

// DepsFile returns the path of the framework's manifest.
func (f Framework) DepsFile() string { return filepath.Join(f.Dir, f.Name+".deps.json") }

// Sibling returns the newest acceptable .NET 10 version of a shared framework of the same installation, such as
// Microsoft.AspNetCore.App. That one may also lie in any other of [DefaultRoots], since "vitro setup" adds it to its own
// folder for an installation that lacks it.
func (f Framework) Sibling(name string, accepts func(Version) bool) (Framework, bool) {
	shared := filepath.Dir(filepath.Dir(f.Dir))
	dir, version, ok := newestWhere(filepath.Join(shared, name), name+".deps.json", accepts)
	if !ok && name == WebFrameworkName {
		return DefaultRoots().findShared(name, accepts)
	}
	return Framework{Name: name, Dir: dir, Version: version}, ok
}

// FindFramework returns the class library in dir or, if dir is empty, the one that DefaultRoots leads to.
func FindFramework(dir string) (Framework, error) {
	if dir == "" {
		return DefaultRoots().FindFramework()
	}
	return OpenFramework(dir)
}

// FindFramework returns the newest .NET 10 class library of the first root that has one.
func (roots Roots) FindFramework() (Framework, error) {
	for _, root := range roots {
		if dir, _, ok := newestIn(filepath.Join(string(root), "shared", FrameworkName), CoreLibName+".dll"); ok {
			return OpenFramework(dir)
		}
	}
	const cure = `run "vitro setup" to install it, or set DOTNET_ROOT`
	return Framework{}, fmt.Errorf("the .NET %d class library was %w in %s; %s", Major, ErrNotFound, roots, cure)
}

// OpenFramework checks that dir holds a class library that vitro can run.
func OpenFramework(dir string) (Framework, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Framework{}, err
	}
	framework := Framework{Name: FrameworkName, Dir: absolute}
	want := fmt.Sprintf("name a folder like shared/%s/%d.0.x", FrameworkName, Major)
	_, err = os.Stat(framework.CoreLib())
	switch {
	case errors.Is(err, fs.ErrPermission):
		return Framework{}, FileError(dir, err)
	case !exists(absolute):
		return Framework{}, fmt.Errorf("%s: no such folder; %s", dir, want)
	case err != nil:
		return Framework{}, fmt.Errorf("%s: not a framework folder, as it has no %s.dll; %s", dir, CoreLibName, want)
	}
	version, err := ParseVersion(filepath.Base(absolute))
	if err != nil {
		return framework, nil // It is a copy with another name.
	}
	if version.Major != Major {
		return Framework{}, fmt.Errorf("%s: the class library of .NET %s, but vitro needs that of .NET %d; %s", dir, version, Major, want)
	}
	framework.Version = version
	return framework, nil
}
