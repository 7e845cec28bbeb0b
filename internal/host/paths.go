package host

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
)

// These are where a runtime is told that its assemblies lie, if it has not been granted their folders. It finds no files there.
const (
	hiddenFrameworkDir = "/vitro/framework"
	hiddenAppDir       = "/vitro/app"
)

// shownPaths turns the paths that the host knows assemblies by into those that a confined runtime may learn.
type shownPaths struct {
	assemblies *Assemblies
	grants     *platform.Grants
}

// hidePaths puts them in all places where a program could find the host's.
func (h *Host) hidePaths(grants *platform.Grants) {
	shown := shownPaths{h.Assemblies, grants}
	h.Assemblies.universe.ShownPath = shown.file
	h.Core.Finder.Folders = shown.nativeFolders
	h.properties = shown.properties(h.properties)
}

func (s shownPaths) folder(dir string) string {
	if s.assemblies.files.Holds(dir) {
		return dir
	}
	if at, ok := s.grants.GrantedPath(dir); ok {
		return at
	}
	if filepath.Clean(dir) == s.assemblies.app.Framework.Dir {
		return hiddenFrameworkDir
	}
	return hiddenAppDir
}

// file leaves a path that the program itself has given as it is.
func (s shownPaths) file(path string) string {
	if _, isHosts := s.assemblies.opened.Load(path); !isHosts {
		return path
	}
	return filepath.Join(s.folder(filepath.Dir(path)), filepath.Base(path))
}

func (s shownPaths) nativeFolders() []string {
	all := s.assemblies.nativeFolders()
	for i, dir := range all {
		all[i] = s.folder(dir)
	}
	return all
}

// properties takes those that a runtime starts with, which name no folder of the host but the framework's.
func (s shownPaths) properties(all []app.Property) []app.Property {
	dir := s.assemblies.app.Framework.Dir
	shown := strings.TrimSuffix(s.folder(dir), "/")
	all = slices.Clone(all)
	for i := range all {
		all[i].Value = strings.ReplaceAll(all[i].Value, dir+"/", shown+"/")
	}
	return all
}
