// Package standin makes files that start a program on vitro, for those who expect to be given the path of an executable: the
// program itself, when it asks for Environment.ProcessPath, and the SDK's test platform.
//
// A stand-in is a symbolic link to vitro whose name is NAME.vitro. When vitro finds that it was started under such a name, it
// runs the program NAME beside the link, with the settings in NAME.vitro.json if there is such a file. So a stand-in needs
// nothing from its caller's environment, and works from a shell too.
package standin

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

const (
	// Extension ends the name of a stand-in.
	Extension = ".vitro"
	// Subfolder is where in vitro's cache folder they lie.
	Subfolder = "stand-ins"

	settingsExtension = Extension + ".json"
)

// Settings say how vitro is to run a stand-in's program. Each may be empty.
type Settings struct {
	// Command is the subcommand with its flags. It also applies to the programs that this one starts on vitro.
	Command []string
	// Hosting are the options of "dotnet exec" that this program needs.
	Hosting []string
}

// IsEmpty reports whether the settings ask for a plain run.
func (s Settings) IsEmpty() bool { return len(s.Command) == 0 && len(s.Hosting) == 0 }

// A StandIn is a program, and how to run it.
type StandIn struct {
	// Program is the absolute path of an assembly, or of an executable that the SDK made.
	Program string
	Settings
}

// Create makes the stand-in under a private folder, unless it is there already, and returns its path.
func (s StandIn) Create(dir, vitro string) (string, error) {
	settings, err := json.Marshal(s.Settings)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Appendf(settings, "%q %q", s.Program, vitro))
	stem := filepath.Join(dir, fmt.Sprintf("%x", digest[:12]), strings.TrimSuffix(filepath.Base(s.Program), ".dll"))
	if err := os.MkdirAll(filepath.Dir(stem), 0o700); err != nil {
		return "", err
	}
	if !s.IsEmpty() {
		err = sdk.ReplaceFile(stem+settingsExtension, settings)
	}
	return stem + Extension, errors.Join(err, sdk.Link(s.Program, stem), sdk.Link(vitro, stem+Extension))
}

// CreateBeside makes a stand-in with no settings in an executable's own folder, where a program may look for its other files.
func CreateBeside(executable, vitro string) (string, error) {
	return executable + Extension, sdk.Link(vitro, executable+Extension)
}

// Open returns the stand-in that a process was started as, or nil if that name is not one's.
func Open(name string) (*StandIn, error) {
	stem, ok := strings.CutSuffix(name, Extension)
	if !ok {
		return nil, nil
	}
	program, err := sdk.RealPath(stem)
	if err != nil {
		return nil, fmt.Errorf("%s stands for a program that is gone: %w", name, err)
	}
	s := &StandIn{Program: program}
	settings, err := os.ReadFile(stem + settingsExtension)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		err = json.Unmarshal(settings, &s.Settings)
	}
	if err != nil {
		return nil, sdk.FileError(stem+settingsExtension, err)
	}
	return s, nil
}
