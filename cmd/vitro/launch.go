package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/tools/listing"
)

const programHelp = `Without PROGRAM it is the project in the current folder, which is built if something has changed.
Flags go first. All that follows PROGRAM, or "--", is passed to the program.`

// launchFlags are those of "dotnet run" that do not concern the build.
type launchFlags struct {
	program      string
	profile      string
	skipsProfile bool
	environment  assignmentsFlag
}

func (p *programFlags) addLaunching(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.launching.program, "project", "", "take this project or `FOLDER` for PROGRAM")
	cmd.Flags().StringVar(&p.launching.program, "file", "", "take this C# `FILE` for PROGRAM")
	p.addLaunchProfile(cmd)
}

func (p *programFlags) addLaunchProfile(cmd *cobra.Command) {
	flags := cmd.Flags()
	l := &p.launching
	flags.StringVar(&l.profile, "launch-profile", "", "use the profile `NAME` of launchSettings.json, and not the first")
	flags.BoolVar(&l.skipsProfile, "no-launch-profile", false, "use no profile of launchSettings.json")
	flags.VarP(&l.environment, "environment", "e", "set a variable for the program")
}

// needsProgram checks the arguments of a command whose PROGRAM may be left out.
func (p *programFlags) needsProgram(_ *cobra.Command, args []string) error {
	if len(args) == 0 && p.launching.program == "" && !hasProject(".") && !hasSolution(".") {
		return errors.New("the current folder has no project; name a PROGRAM")
	}
	return nil
}

func hasProject(dir string) bool {
	_, err := project.Find(dir)
	return !errors.Is(err, project.ErrNotFound)
}

// hasSolution reports whether a folder has a solution, and no project.
func hasSolution(dir string) bool {
	_, err := project.FindSolution(dir)
	return !errors.Is(err, project.ErrNotFound) && !hasProject(dir)
}

// splitProgram parts PROGRAM from its arguments. As with "dotnet run", in a project's folder all may be arguments.
func (p *programFlags) splitProgram(cmd *cobra.Command, args []string) (path string, rest []string) {
	switch {
	case p.launching.program != "":
		return p.launching.program, args
	case len(args) == 0, cmd.ArgsLenAtDash() == 0 && !mayBeProgram(args[0]) && hasSolution("."):
		return ".", args
	case (cmd.ArgsLenAtDash() == 0 || !mayBeProgram(args[0])) && cmd.CalledAs() != "exec" && hasProject("."):
		return ".", args
	}
	isSource := project.IsProjectFile(args[0]) || project.IsSolutionFile(args[0]) || isFolder(args[0]) || csc.IsSource(args[0])
	if isSource && len(args) > 1 && args[1] == "--" && cmd.ArgsLenAtDash() < 0 {
		return args[0], args[2:]
	}
	return args[0], args[1:]
}

// mayBeProgram reports whether a word has the form of a PROGRAM, though there may be no such file.
func mayBeProgram(word string) bool {
	switch strings.ToLower(filepath.Ext(word)) {
	case ".dll", ".exe", ".cs":
		return true
	}
	if isFolder(word) {
		return hasProject(word) || hasSolution(word)
	}
	isBuilt := app.IsExecutable(word) || sdk.BeginsWith(word, "MZ")
	return isBuilt || project.IsProjectFile(word) || project.IsSolutionFile(word) || csc.IsSource(word)
}

// startProgram builds and loads a program, and gives this process the environment and the folder that "dotnet run" would.
func (p *programFlags) startProgram(ctx context.Context, path string, args []string) (*host.Host, []string, error) {
	found, err := p.resolve(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	return p.startResolved(found, args)
}

func (p *programFlags) startResolved(found resolved, args []string) (*host.Host, []string, error) {
	launch, err := p.launching.read(found)
	if err != nil {
		return nil, nil, err
	}
	if found.output != nil {
		first, err := found.output.Arguments()
		if err != nil {
			return nil, nil, err
		}
		args = append(first, args...)
	}
	if len(args) == 0 {
		args = launch.Arguments
	}
	if err := setEnvironment(append(launch.Environment, p.launching.environment...)); err != nil {
		return nil, nil, err
	}
	h, err := p.loadResolved(found)
	if err == nil && found.output != nil && found.output.Run.Dir != "" {
		err = os.Chdir(found.output.Run.Dir)
	}
	return h, args, err
}

func (l launchFlags) read(found resolved) (project.Launch, error) {
	switch {
	case l.skipsProfile:
	case found.source != "":
		launch, err := found.source.ReadLaunch(l.profile)
		if launch.Warning != "" {
			fmt.Fprintln(os.Stderr, "vitro:", listing.Escape(launch.Warning))
		}
		return launch, err
	case l.profile != "":
		return project.Launch{}, fmt.Errorf("%s: only a project or a C# file has launch profiles", found.path)
	}
	return project.Launch{}, nil
}

func setEnvironment(variables []string) error {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("the variable %q cannot be set: %w", name, err)
		}
	}
	return nil
}

// absolute resolves a path of the command line, though the project or the program may have changed the current folder.
func (p *programFlags) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.workingDir, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
