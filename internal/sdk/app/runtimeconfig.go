package app

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/sdk"
)

// runtimeConfig is the runtimeOptions object of a runtimeconfig.json.
type runtimeConfig struct {
	Framework  *frameworkReference  `json:"framework"`
	Frameworks []frameworkReference `json:"frameworks"`
	// IncludedFrameworks are those of which a self-contained application carries a copy.
	IncludedFrameworks []frameworkReference       `json:"includedFrameworks"`
	ConfigProperties   map[string]json.RawMessage `json:"configProperties"`
}

type frameworkReference struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func readRuntimeConfig(path string) (runtimeConfig, error) {
	var file struct {
		RuntimeOptions runtimeConfig `json:"runtimeOptions"`
	}
	_, err := readJSON(systemFiles{}, path, &file)
	return file.RuntimeOptions, err
}

func (c runtimeConfig) selfContained() bool { return len(c.IncludedFrameworks) > 0 }

// resolveFrameworks returns the shared frameworks that the application stands on, the class library last.
// Any older version rolls forward, since there is only the one class library that vitro can run.
func (c runtimeConfig) resolveFrameworks(classLibrary sdk.Framework) ([]sdk.Framework, error) {
	shared := slices.Clone(c.Frameworks)
	if c.Framework != nil {
		shared = append(shared, *c.Framework)
	}
	for _, reference := range slices.Concat(shared, c.IncludedFrameworks) {
		version, err := sdk.ParseVersion(reference.Version)
		if err != nil {
			return nil, fmt.Errorf("its runtimeconfig.json asks for the framework %q, but %w", reference.Name, err)
		}
		if version.Major > sdk.Major {
			return nil, tooNew(fmt.Sprintf("%d.%d", version.Major, version.Minor))
		}
	}
	var frameworks []sdk.Framework
	for _, reference := range shared {
		if reference.Name == sdk.FrameworkName {
			continue
		}
		framework, ok := classLibrary.Sibling(reference.Name)
		if !ok {
			return nil, fmt.Errorf("needs the shared framework %q, of which no version %d is installed beside %s; install it there, or publish the program self-contained",
				reference.Name, sdk.Major, classLibrary.Dir)
		}
		frameworks = append(frameworks, framework)
	}
	return append(frameworks, classLibrary), nil
}

func tooNew(version string) error {
	return fmt.Errorf("built for .NET %s, but vitro runs programs for .NET %d and older; build it for net%[2]d.0", version, sdk.Major)
}

// properties returns configProperties as the AppContext holds them: every value is a string.
func (c runtimeConfig) properties() map[string]string {
	properties := make(map[string]string, len(c.ConfigProperties))
	for name, raw := range c.ConfigProperties {
		value := string(raw)
		_ = json.Unmarshal(raw, &value) // What is not a JSON string keeps its spelling.
		properties[name] = value
	}
	return properties
}
