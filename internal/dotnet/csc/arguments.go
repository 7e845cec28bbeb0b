package csc

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// arguments returns the part of the compiler's command line that does not depend on where it runs.
func (u Unit) arguments() []string {
	target := "-target:exe"
	if u.Library {
		target = "-target:library"
	}
	arguments := []string{
		"-nologo", "-utf8output", "-optimize+", "-unsafe+", "-deterministic", "-debug:portable", "-warn:0",
		target, "-out:" + quote(filepath.Join(outputDir, u.Name+".dll")),
	}
	for _, reference := range u.References {
		arguments = append(arguments, "-reference:"+quote(filepath.Join(outputDir, filepath.Base(reference))))
	}
	return append(arguments, u.Options...)
}

// classLibraryArguments names the reference assemblies and the source generators that come with them.
func (c Compiler) classLibraryArguments(unit Unit) ([]string, error) {
	references, err := optionPerAssembly("-reference:", c.SDK.ReferenceDir)
	if err != nil || !unit.Generators {
		return references, err
	}
	generators, err := optionPerAssembly("-analyzer:", generatorDir(c.SDK))
	return slices.Concat(references, generators, []string{"-skipanalyzers+"}), err
}

func generatorDir(installed sdk.SDK) string {
	return filepath.Join(installed.ReferenceDir, "..", "..", "analyzers", "dotnet", "cs")
}

func optionPerAssembly(option, dir string) ([]string, error) {
	paths, err := assembliesIn(dir)
	var arguments []string
	for _, path := range paths {
		arguments = append(arguments, option+quote(path))
	}
	return arguments, err
}

func assembliesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".dll" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

// companions returns the files that go beside the assembly, by name.
func (u Unit) companions() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, reference := range u.References {
		content, err := os.ReadFile(reference)
		if err != nil {
			return nil, err
		}
		files[filepath.Base(reference)] = content
	}
	if u.Library {
		return files, nil
	}
	properties := u.Properties
	if properties == nil {
		properties = map[string]string{}
	}
	config, err := json.Marshal(map[string]any{"runtimeOptions": map[string]any{
		"tfm":              fmt.Sprintf("net%d.0", sdk.Major),
		"framework":        map[string]string{"name": sdk.FrameworkName, "version": sdk.Version{Major: sdk.Major}.String()},
		"configProperties": properties,
	}})
	files[u.Name+".runtimeconfig.json"] = config
	return files, err
}

// quote protects a path from the compiler, which splits its arguments again at commas and semicolons.
func quote(path string) string { return `"` + strings.ReplaceAll(path, `"`, `\"`) + `"` }

// pathMapping returns one pair of the -pathmap option, in which a separator is escaped by doubling it.
func pathMapping(from, to string) string {
	escape := strings.NewReplacer(",", ",,", "=", "==")
	return escape.Replace(from) + "=" + escape.Replace(to)
}
