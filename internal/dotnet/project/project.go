// Package project builds projects, solutions and C# files with MSBuild, and says how to run what it has built.
//
// A [Builder] runs the SDK with vitro.targets added to each project, and learns what was built from MSBuild's binary log
// (binlog.go). The log also names all that the build depended on (inputs.go, projectxml.go). The builder keeps a record of
// the state of those files (record.go), and does not start MSBuild again until one of them has changed.
//
// launch.go reads the launch profiles that "dotnet run" applies.
package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// A Project is the absolute path of something that the SDK builds: a project file, a solution, or a C# file.
type Project string

// ErrNotFound is wrapped by the error for a folder that holds nothing to build.
var ErrNotFound = errors.New("no project")

// IsProjectFile reports whether a path has the extension of a project.
func IsProjectFile(path string) bool { return hasExtension(path, ".csproj", ".fsproj", ".vbproj") }

// IsSolutionFile reports whether a path has the extension of a solution, or of a solution filter.
func IsSolutionFile(path string) bool { return hasExtension(path, ".sln", ".slnx", ".slnf") }

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// Dir returns the folder that holds the project.
func (p Project) Dir() string { return filepath.Dir(string(p)) }

// IsSolution reports whether it is a solution.
func (p Project) IsSolution() bool { return IsSolutionFile(string(p)) }

// isSource reports whether it is a C# file, for which the SDK makes up a project.
func (p Project) isSource() bool { return !IsProjectFile(string(p)) && !p.IsSolution() }

// Find returns the file that path names or, for a folder, the one project in it.
func Find(path string) (Project, error) { return find(path, IsProjectFile) }

// FindSolution is Find that prefers a folder's solution to its project.
func FindSolution(path string) (Project, error) {
	found, err := find(path, func(name string) bool { return hasExtension(name, ".sln", ".slnx") })
	if errors.Is(err, ErrNotFound) {
		return Find(path)
	}
	return found, err
}

func find(path string, isWanted func(name string) bool) (Project, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", sdk.FileError(path, err)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return Project(absolute), checkFile(path)
	}
	entries, err := os.ReadDir(absolute)
	if err != nil {
		return "", sdk.FileError(path, err)
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && isWanted(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	switch len(names) {
	case 0:
		return "", fmt.Errorf("%s: %w in this folder; name a project, an assembly or a .cs file", absolute, ErrNotFound)
	case 1:
		return Project(filepath.Join(absolute, names[0])), nil
	}
	return "", fmt.Errorf("%s: the folder holds %s; name one of them", absolute, strings.Join(names, " and "))
}

func checkFile(path string) error {
	if err := sdk.CheckFile(path); err != nil {
		return err
	}
	if Project(path).isSource() && !hasExtension(path, ".cs") && !sdk.BeginsWith(path, "#!") {
		return fmt.Errorf(`%s: the SDK builds a project, a solution, a .cs file, or a file whose very first bytes are "#!"`, path)
	}
	return nil
}

// ancestors returns an absolute folder and all those above it.
func ancestors(dir string) []string {
	dirs := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// isUnder reports whether a clean path is one of some folders, or inside one.
func isUnder(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, ok := strings.CutPrefix(path, dir)
		return ok && (rest == "" || rest[0] == '/')
	})
}
