package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// A Launch is what a launch profile adds to a run.
type Launch struct {
	// Environment holds variables as NAME=VALUE. A later one overrides an earlier.
	Environment []string
	// Arguments are used if the program is given no others.
	Arguments []string
	// Warning, if not "", says why no profile applies although there are some.
	Warning string
}

type launchProfile struct {
	name                 string
	CommandName          string            `json:"commandName"`
	CommandLineArgs      string            `json:"commandLineArgs"`
	ApplicationURL       string            `json:"applicationUrl"`
	EnvironmentVariables map[string]string `json:"environmentVariables"`
}

// startsProject reports whether the profile is for the project's own program, and not for IIS, Docker or another executable.
func (p launchProfile) startsProject() bool { return p.CommandName == "Project" }

// launchProfiles is a JSON object whose order matters.
type launchProfiles []launchProfile

func (all *launchProfiles) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errors.New(`"profiles" must be a JSON object`)
	}
	for decoder.More() {
		name, _ := decoder.Token() // The text is known to be valid.
		profile := launchProfile{name: fmt.Sprint(name)}
		if err := decoder.Decode(&profile); err != nil {
			return fmt.Errorf("the profile %q: %s", name, strings.TrimPrefix(err.Error(), "json: "))
		}
		*all = append(*all, profile)
	}
	return nil
}

// ReadLaunch returns the launch profile of a name or, for "", the first that starts the project. There need not be one then.
func (p Project) ReadLaunch(name string) (Launch, error) {
	path, profiles, err := p.readLaunchSettings()
	if err != nil {
		return Launch{}, err
	}
	index := slices.IndexFunc(profiles, launchProfile.startsProject)
	if name != "" {
		index = slices.IndexFunc(profiles, func(profile launchProfile) bool { return strings.EqualFold(profile.name, name) })
	}
	switch {
	case name == "" && len(profiles) == 0:
		return Launch{}, nil
	case name == "" && index < 0:
		return Launch{Warning: path + `: no profile has the commandName "Project", so none is used`}, nil
	case index < 0:
		return Launch{}, fmt.Errorf("%s: no launch profile is named %q%s", path, name, profiles.offer())
	case !profiles[index].startsProject():
		const format = `%s: the profile %q has the commandName %q, and vitro runs only those with "Project"`
		return Launch{}, fmt.Errorf(format, path, name, profiles[index].CommandName)
	}
	return profiles[index].launch(), nil
}

// readLaunchSettings reads the first of the two files that a project may keep its profiles in.
func (p Project) readLaunchSettings() (path string, _ launchProfiles, _ error) {
	folder := "Properties"
	if hasExtension(string(p), ".vbproj") {
		folder = "My Project"
	}
	usual := filepath.Join(p.Dir(), folder, "launchSettings.json")
	for _, path := range []string{usual, strings.TrimSuffix(string(p), filepath.Ext(string(p))) + ".run.json"} {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		var settings struct {
			Profiles launchProfiles `json:"profiles"`
		}
		if err == nil {
			err = sdk.DecodeJSON(text, &settings)
		}
		if err != nil {
			return "", nil, fmt.Errorf("%w; mend it, or give --no-launch-profile", sdk.FileError(path, err))
		}
		return path, settings.Profiles, nil
	}
	return usual, nil, nil
}

func (all launchProfiles) offer() string {
	var names []string
	for _, profile := range all {
		names = append(names, profile.name)
	}
	if names == nil {
		return ""
	}
	return "; there are " + strings.Join(names, ", ")
}

func (p launchProfile) launch() Launch {
	environment := []string{"DOTNET_LAUNCH_PROFILE=" + p.name}
	if p.ApplicationURL != "" {
		environment = append(environment, "ASPNETCORE_URLS="+p.ApplicationURL)
	}
	for _, name := range slices.Sorted(maps.Keys(p.EnvironmentVariables)) {
		environment = append(environment, name+"="+expandVariables(p.EnvironmentVariables[name]))
	}
	return Launch{Environment: environment, Arguments: splitArguments(expandVariables(p.CommandLineArgs))}
}

// expandVariables replaces each %NAME% that is set in the environment, and leaves the others as they are.
func expandVariables(text string) string {
	before, rest, _ := strings.Cut(text, "%")
	name, after, isClosed := strings.Cut(rest, "%")
	if !isClosed {
		return text
	}
	if value, ok := os.LookupEnv(name); ok {
		return before + value + expandVariables(after)
	}
	return before + "%" + name + expandVariables("%"+after)
}

// splitArguments splits a command line by .NET's rules, which are those of Windows. Double quotes group words, and two of
// them inside a group stand for one. Backslashes are special only before a quote, where each pair stands for one, and an
// odd one makes the quote plain.
func splitArguments(line string) (args []string) {
	for line = strings.TrimLeft(line, " \t"); line != ""; line = strings.TrimLeft(line, " \t") {
		var arg string
		arg, line = firstArgument(line)
		args = append(args, arg)
	}
	return args
}

func firstArgument(line string) (arg, rest string) {
	var text strings.Builder
	isQuoted := false
	for line != "" && (isQuoted || line[0] != ' ' && line[0] != '\t') {
		isBeforeQuote := strings.HasPrefix(strings.TrimLeft(line, `\`), `"`)
		switch {
		case line[0] == '\\' && isBeforeQuote, isQuoted && strings.HasPrefix(line, `""`):
			text.WriteByte(line[1])
			line = line[2:]
		case line[0] == '"':
			isQuoted = !isQuoted
			line = line[1:]
		default:
			text.WriteByte(line[0])
			line = line[1:]
		}
	}
	return text.String(), line
}
