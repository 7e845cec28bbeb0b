package app

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// runtimeConfig is the runtimeOptions object of a runtimeconfig.json.
type runtimeConfig struct {
	rollSettings
	TFM          string               `json:"tfm"`
	ProbingPaths []string             `json:"additionalProbingPaths"`
	Framework    *frameworkReference  `json:"framework"`
	Frameworks   []frameworkReference `json:"frameworks"`
	// IncludedFrameworks are those of which a self-contained application carries a copy.
	IncludedFrameworks []frameworkReference       `json:"includedFrameworks"`
	ConfigProperties   map[string]json.RawMessage `json:"configProperties"`
}

type frameworkReference struct {
	rollSettings
	Name    string `json:"name"`
	Version string `json:"version"`
}

// readRuntimeConfig also reads the NAME.dev.json beside the file, whose probing paths come after the file's own.
func readRuntimeConfig(path string) (runtimeConfig, error) {
	var file, dev struct {
		RuntimeOptions runtimeConfig `json:"runtimeOptions"`
	}
	if _, err := readJSON(systemFiles{}, path, &file); err != nil {
		return runtimeConfig{}, err
	}
	_, err := readJSON(systemFiles{}, strings.TrimSuffix(path, ".json")+".dev.json", &dev)
	config := file.RuntimeOptions
	config.ProbingPaths = append(config.ProbingPaths, dev.RuntimeOptions.ProbingPaths...)
	if len(dev.RuntimeOptions.ConfigProperties) > 0 {
		maps.Copy(dev.RuntimeOptions.ConfigProperties, config.ConfigProperties)
		config.ConfigProperties = dev.RuntimeOptions.ConfigProperties
	}
	return config, err
}

// platformPlaceholder in a probing path stands for the processor and the target framework.
const platformPlaceholder = "|arch|/|tfm|"

// probingDirs returns those of some more probing paths, and then of its own, that exist.
func (c runtimeConfig) probingDirs(first []string) (dirs []string) {
	platform := strings.TrimPrefix(sdk.RuntimeIdentifier(), runtime.GOOS+"-") + "/" + c.TFM
	expand := strings.NewReplacer(platformPlaceholder, platform, `|arch|\|tfm|`, platform)
	for _, path := range slices.Concat(first, c.ProbingPaths) {
		dir, err := filepath.Abs(expand.Replace(path))
		if _, missing := os.Stat(dir); err == nil && missing == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (c runtimeConfig) selfContained() bool { return len(c.IncludedFrameworks) > 0 }

// resolveFrameworks returns the shared frameworks that the application stands on, the class library last.
func (c runtimeConfig) resolveFrameworks(classLibrary sdk.Framework, options Options) ([]sdk.Framework, error) {
	for _, reference := range c.IncludedFrameworks {
		if _, err := reference.parseVersion(); err != nil {
			return nil, err
		}
	}
	shared := slices.Clone(c.Frameworks)
	if c.Framework != nil {
		shared = append(shared, *c.Framework)
	}
	if len(shared) == 0 && options.FrameworkVersion != "" {
		shared = []frameworkReference{{Name: sdk.FrameworkName}}
	}
	var frameworks []sdk.Framework
	for i, reference := range shared {
		own := options
		if i == 0 && options.FrameworkVersion != "" {
			reference.Version = options.FrameworkVersion
			own.RollForward = string(rollDisable)
		}
		framework, err := reference.resolve(classLibrary, c.rollSettings, own)
		switch {
		case err != nil:
			return nil, err
		case reference.Name == sdk.FrameworkName:
			classLibrary = framework
		default:
			frameworks = append(frameworks, framework)
		}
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
