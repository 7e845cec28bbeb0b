package app

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// assembly is a file that the default load context may load.
type assembly struct {
	path string
	// version is the assembly version followed by the file version, or empty if no manifest gives them.
	version []int
}

func (a assembly) key() string {
	name := filepath.Base(a.path)
	return strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))
}

// assemblySet maps simple names, in lower case, to assemblies.
type assemblySet map[string]assembly

func (s assemblySet) add(a assembly) { s[a.key()] = a }

func (s assemblySet) paths() []string {
	paths := make([]string, 0, len(s))
	for _, a := range s {
		paths = append(paths, a.path)
	}
	slices.Sort(paths)
	return paths
}

// addFramework adds a framework's assemblies. The application keeps its own copy of one only if the manifests show
// that it is newer, and never the copy of the class library that self-contained publishing made.
func (s assemblySet) addFramework(framework sdk.Framework, selfContained bool) error {
	paths, err := assembliesIn(systemFiles{}, framework.Dir)
	if err != nil {
		return err
	}
	// Few applications override the framework, so its manifest is read only for those.
	var versions assets
	for _, path := range paths {
		shared := assembly{path: path}
		if own := s[shared.key()]; len(own.version) > 0 && !selfContained {
			if versions.assemblies == nil {
				versions, err = readAssets(systemFiles{}, framework.DepsFile(), framework.Dir)
				if err != nil {
					return err
				}
			}
			if version := versions.assemblies[shared.key()].version; len(version) > 0 && slices.Compare(own.version, version) > 0 {
				continue
			}
		}
		s.add(shared)
	}
	return nil
}

// assembliesIn lists a folder's .exe files and then its .dll files, so that a launcher does not hide its assembly.
func assembliesIn(files Files, dir string) ([]string, error) {
	names, err := files.FilesIn(dir)
	if err != nil {
		return nil, sdk.FileError(dir, err)
	}
	paths := make([]string, 0, len(names))
	prefix := strings.TrimSuffix(dir, "/") + "/"
	for _, extension := range []string{".exe", ".dll"} {
		for _, name := range names {
			if strings.EqualFold(filepath.Ext(name), extension) {
				paths = append(paths, prefix+name)
			}
		}
	}
	return paths, nil
}

// parseFileVersions returns four numbers for each of an assembly's two versions, with zero for what is missing.
func parseFileVersions(assemblyVersion, fileVersion string) []int {
	if assemblyVersion == "" {
		return nil
	}
	numbers := make([]int, 8)
	for i, version := range []string{assemblyVersion, fileVersion} {
		for j, part := range strings.SplitN(version, ".", 4) {
			numbers[4*i+j], _ = strconv.Atoi(part)
		}
	}
	return numbers
}
