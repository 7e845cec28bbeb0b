package sdk

import (
	"fmt"
	"path/filepath"
)

// WebFrameworkName is the name of the shared framework of ASP.NET Core.
const WebFrameworkName = "Microsoft.AspNetCore.App"

// FindWebFramework returns the newest ASP.NET Core 10 of the first root that has one.
func (roots Roots) FindWebFramework() (Framework, error) {
	if found, ok := roots.findShared(WebFrameworkName, func(Version) bool { return true }); ok {
		return found, nil
	}
	return Framework{}, fmt.Errorf(`ASP.NET Core %d was %w in %s; run "vitro setup" to install it`, Major, ErrNotFound, roots)
}

func (roots Roots) findShared(name string, accepts func(Version) bool) (Framework, bool) {
	for _, root := range roots {
		if dir, version, ok := newestWhere(filepath.Join(string(root), "shared", name), name+".deps.json", accepts); ok {
			return Framework{Name: name, Dir: dir, Version: version}, true
		}
	}
	return Framework{}, false
}
