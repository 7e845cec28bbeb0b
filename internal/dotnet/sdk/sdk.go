// Package sdk finds .NET on this machine: the class library that programs run on, and the SDK whose compiler
// builds them.
//
// The packages beside it describe an application (app), compile C# (csc), build projects (project) and install an SDK
// (install).
package sdk

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	// Major is the version of .NET whose class library vitro runs.
	Major = 10
	// FrameworkName is the name of the shared framework that holds the class library.
	FrameworkName = "Microsoft.NETCore.App"
	// CoreLibName is the simple name of the assembly that defines System.Object.
	CoreLibName = "System.Private.CoreLib"
)

// RuntimeIdentifier returns .NET's name for this platform, such as linux-x64.
func RuntimeIdentifier() string {
	if runtime.GOARCH == "amd64" {
		return runtime.GOOS + "-x64"
	}
	return runtime.GOOS + "-" + runtime.GOARCH
}

// ErrNotFound is wrapped by the errors of a search that found nothing.
var ErrNotFound = errors.New("not found")

// Root is a .NET installation: the folder that holds dotnet, shared/ and perhaps sdk/.
type Root string

// Roots lists installations, most preferred first. They need not exist.
type Roots []Root

// DefaultRoots returns the places where .NET is looked for: DOTNET_ROOT, the home of dotnet on PATH, the usual
// folders, and what "vitro setup" installs.
func DefaultRoots() Roots {
	var roots Roots
	add := func(dir string) {
		if root := Root(filepath.Clean(dir)); dir != "" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	add(os.Getenv("DOTNET_ROOT"))
	if command, err := exec.LookPath("dotnet"); err == nil {
		if target, err := filepath.EvalSymlinks(command); err == nil {
			add(filepath.Dir(target))
		}
	}
	for _, root := range SystemRoots() {
		add(string(root))
	}
	if home, err := os.UserHomeDir(); err == nil {
		add(filepath.Join(home, ".dotnet"))
	}
	if prefix, err := InstallPrefix(); err == nil {
		add(string(RootIn(prefix)))
	}
	return roots
}

// SystemRoots returns the folders that systems install .NET in.
func SystemRoots() Roots {
	return Roots{"/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet", "/usr/local/share/dotnet", "/opt/dotnet"}
}

// String joins the roots for a message.
func (roots Roots) String() string {
	names := make([]string, len(roots))
	for i, root := range roots {
		names[i] = string(root)
	}
	return strings.Join(names, ", ")
}

// RootIn returns the installation inside a prefix that is laid out as a conda environment.
func RootIn(prefix string) Root { return Root(filepath.Join(prefix, "lib", "dotnet")) }

// InstallPrefix returns the folder that "vitro setup" installs into.
func InstallPrefix() (string, error) { return userFolder("sdk") }

// CacheDir returns the folder for what vitro can make again, which VITRO_CACHE moves.
func CacheDir() (string, error) {
	if dir := os.Getenv("VITRO_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	return userFolder("cache")
}

func userFolder(name string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder: %w", err)
	}
	return filepath.Join(dir, "vitro", name), nil
}

// SDK is an installed .NET SDK, as far as compiling needs it.
type SDK struct {
	Root    Root
	Version Version
	// Dir is the SDK's own folder, Root/sdk/Version.
	Dir string
	// ReferenceDir holds the reference assemblies that programs compile against.
	ReferenceDir string
}

// Compiler returns the path of the SDK's C# compiler.
func (s SDK) Compiler() string { return filepath.Join(s.Dir, "Roslyn", "bincore", "csc.dll") }

// Dotnet returns the path of the SDK's dotnet command.
func (s SDK) Dotnet() string { return filepath.Join(string(s.Root), "dotnet") }

// Environment returns the variables that the SDK's tools run with. A heap limit is meant for the user's program, and not for them.
func (s SDK) Environment() []string {
	return append(os.Environ(), "DOTNET_ROOT="+string(s.Root), "DOTNET_GCHeapHardLimit=0")
}

// FindSDK returns the newest .NET 10 SDK of the first root that has one.
func (roots Roots) FindSDK() (SDK, error) {
	for _, root := range roots {
		dir, version, ok := newestIn(filepath.Join(string(root), "sdk"), filepath.Join("Roslyn", "bincore", "csc.dll"))
		if !ok {
			continue
		}
		references := filepath.Join("ref", fmt.Sprintf("net%d.0", Major))
		if pack, _, ok := newestIn(filepath.Join(string(root), "packs", FrameworkName+".Ref"), references); ok {
			return SDK{Root: root, Version: version, Dir: dir, ReferenceDir: filepath.Join(pack, references)}, nil
		}
	}
	const cure = `run "vitro setup" to install one, or set DOTNET_ROOT`
	return SDK{}, fmt.Errorf("a .NET %d SDK was %w in %s; %s", Major, ErrNotFound, roots, cure)
}

// newestIn returns the subfolder of parent that is named for the newest .NET 10 version and holds marker.
// Uninstallers leave empty version folders behind, so the name alone proves nothing.
func newestIn(parent, marker string) (dir string, newest Version, ok bool) {
	return newestWhere(parent, marker, func(Version) bool { return true })
}

func newestWhere(parent, marker string, accepts func(Version) bool) (dir string, newest Version, ok bool) {
	entries, _ := os.ReadDir(parent) // A folder that cannot be read has nothing to offer.
	for _, entry := range entries {
		version, err := ParseVersion(entry.Name())
		if err != nil || version.Major != Major || !accepts(version) || ok && version.Compare(newest) <= 0 {
			continue
		}
		if candidate := filepath.Join(parent, entry.Name()); exists(filepath.Join(candidate, marker)) {
			dir = candidate
			newest = version
			ok = true
		}
	}
	return dir, newest, ok
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
