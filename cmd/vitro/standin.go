package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/dotnet/standin"
)

// standInArguments returns the command line that a stand-in amounts to.
func standInArguments(s *standin.StandIn, args []string) []string {
	hosting, program, args := s.Resolve(args)
	command := []string{"exec"}
	if len(s.Command) > 0 {
		command = slices.Clone(s.Command)
	}
	for _, word := range s.Command {
		command = append(command, "--inherit="+word)
	}
	return slices.Concat(command, hosting, []string{"--file=" + program, "--"}, args)
}

// addInheritance adds the flag by which a stand-in's command reaches the stand-ins that its program asks for.
func (p *programFlags) addInheritance(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&p.inherited, "inherit", nil, "")
	cobra.CheckErr(cmd.Flags().MarkHidden("inherit"))
}

// A self starts a program again on vitro. It implements platform.Self.
type self struct {
	flags *programFlags
	// program is the assembly or the executable that the user named, or that was built.
	program string

	// mu guards the flags' scratch folder.
	mu sync.Mutex
}

// Path puts the stand-in beside an executable if it can, so that the folder of Environment.ProcessPath is what it is on .NET.
func (s *self) Path() (string, error) {
	program, err := filepath.EvalSymlinks(s.flags.absolute(s.program))
	if err != nil {
		return "", err
	}
	standIn := standin.StandIn{Program: program, Settings: standin.Settings{Command: s.command(), Hosting: s.hosting()}}
	if standIn.IsEmpty() && app.IsExecutable(program) {
		if vitro, err := selfimage.Path(); err == nil {
			if path, err := standin.CreateBeside(program, vitro); err == nil {
				return path, nil
			}
		}
	}
	return s.create(standIn)
}

// Redirect makes a command that would start one of the application's own executables, and so CoreCLR, start vitro.
func (s *self) Redirect(command *exec.Cmd) (err error) {
	program := command.Path
	if !filepath.IsAbs(program) {
		program = filepath.Join(command.Dir, program)
	}
	program, _ = sdk.RealPath(program) // The command will report a file that is missing.
	if !s.flags.config.App.Owns(program) {
		return nil
	}
	command.Path, err = s.create(standin.StandIn{Program: program, Settings: standin.Settings{Command: s.command()}})
	command.Args = append([]string{command.Path}, command.Args[min(1, len(command.Args)):]...)
	return err
}

func (s *self) create(standIn standin.StandIn) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir, err := s.flags.writableFolder(standin.Subfolder)
	if err != nil {
		return "", err
	}
	vitro, err := selfimage.Path()
	if err != nil {
		return "", err
	}
	return standIn.Create(dir, vitro)
}

func (s *self) command() []string {
	if s.flags.inherited == nil && s.flags.framework != "" {
		return []string{"exec", "--framework=" + s.flags.config.App.Framework.Dir}
	}
	return s.flags.inherited
}

// hosting returns the options of "dotnet exec" that the program was started with.
func (s *self) hosting() (options []string) {
	add := func(flag string, values ...string) {
		if value := strings.Join(values, string(os.PathListSeparator)); value != "" {
			options = append(options, flag+"="+value)
		}
	}
	addPaths := func(flag string, paths ...string) {
		for i, path := range paths {
			if path != "" {
				paths[i] = s.flags.absolute(path)
			}
		}
		add(flag, paths...)
	}
	o := s.flags.hosting
	addPaths("--runtimeconfig", o.RuntimeConfig)
	addPaths("--depsfile", o.DepsFile)
	addPaths("--additional-deps", filepath.SplitList(o.AdditionalDeps)...)
	for _, dir := range o.ProbingPaths {
		addPaths("--additionalprobingpath", dir)
	}
	add("--roll-forward", o.RollForward)
	add("--fx-version", o.FrameworkVersion)
	return options
}
