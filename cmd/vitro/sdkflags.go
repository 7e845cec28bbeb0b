package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vitro/vitro/internal/dotnet/project"
)

// A preference is the configuration that a command builds a project in, unless told otherwise.
type preference string

const (
	preferDebug   preference = "Debug"
	preferRelease preference = "Release"
)

// addBuilding adds the flags that the SDK's commands have for building.
func (p *programFlags) addBuilding(cmd *cobra.Command, preferred preference) {
	flags := cmd.Flags()
	o := &p.building
	o.PrefersRelease = preferred == preferRelease
	usage := "build in this `CONFIGURATION` (default " + string(preferred) + " for a project, Release for a C# file)"
	flags.StringVarP(&o.Configuration, "configuration", "c", "", usage)
	flags.VarP((*assignmentsFlag)(&o.Properties), "property", "p", "set an MSBuild property; -p:NAME=VALUE is the same")
	flags.VarP(propertyFlag{o, "RuntimeIdentifier", nil}, "runtime", "r", "build for this runtime identifier, such as linux-x64")
	flags.Var(propertyFlag{o, "ArtifactsPath", filepath.Abs}, "artifacts-path", "put all that is built under this folder")
	flags.BoolVar(&o.SkipsBuild, "no-build", false, "use a project's last build, however old")
	flags.BoolVar(&o.SkipsRestore, "no-restore", false, "build without restoring packages")
	flags.StringVarP(&o.Verbosity, "verbosity", "v", "", "show MSBuild's messages at this `LEVEL`, such as minimal or normal")
}

// A propertyFlag is short for an MSBuild property.
type propertyFlag struct {
	options *project.Options
	name    string
	// convert, if not nil, is applied to the value.
	convert func(string) (string, error)
}

func (f propertyFlag) String() string { return "" }
func (f propertyFlag) Type() string   { return "VALUE" }

func (f propertyFlag) Set(value string) (err error) {
	if f.convert != nil {
		value, err = f.convert(value)
	}
	f.options.Properties = append(f.options.Properties, f.name+"="+project.Escape(value))
	return err
}

type assignmentsFlag []string

func (a *assignmentsFlag) String() string { return "" }
func (a *assignmentsFlag) Type() string   { return "NAME=VALUE" }

func (a *assignmentsFlag) Set(assignment string) error {
	if strings.Index(assignment, "=") < 1 {
		return errors.New("write it as NAME=VALUE")
	}
	*a = append(*a, assignment)
	return nil
}

// respell rewrites the SDK's spellings of flags, such as -p:NAME=VALUE, as the parser takes them. It stops where the
// program's own arguments may begin.
func respell(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args[:min(1, len(args))])
	if err != nil || cmd == root || cmd.DisableFlagParsing {
		return args
	}
	args = slices.Clone(args)
	isValue := false
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		if isValue {
			isValue = false
			continue
		}
		args[i] = respellFlag(args[i])
		if !strings.HasPrefix(args[i], "-") && cmd.Annotations[passesArguments] != "" {
			break
		}
		isValue = takesValue(cmd, args[i])
	}
	return args
}

// passesArguments marks a command whose flags end at its first argument.
const passesArguments = "passes arguments"

// endFlagsAtProgram leaves all that follows PROGRAM to the program.
func endFlagsAtProgram(cmd *cobra.Command) {
	cmd.Flags().SetInterspersed(false)
	cmd.Annotations = map[string]string{passesArguments: "yes"}
}

func respellFlag(arg string) string {
	name, value, hasValue := strings.Cut(arg, ":")
	switch {
	case arg == "-lp":
		return "--launch-profile"
	case !hasValue:
		return arg
	}
	switch name {
	case "-p", "/p", "-property", "/property", "--property":
		return "--property=" + value
	case "-v", "-verbosity", "--verbosity":
		return "--verbosity=" + value
	}
	return arg
}

// takesValue reports whether an argument is a flag of a command's whose value is the next argument.
func takesValue(cmd *cobra.Command, arg string) bool {
	flag := lookUpFlag(cmd, arg)
	return flag != nil && flag.NoOptDefVal == ""
}

// lookUpFlag returns the flag that is written exactly so, or nil.
func lookUpFlag(cmd *cobra.Command, arg string) *pflag.Flag {
	if name, ok := strings.CutPrefix(arg, "--"); ok {
		return cmd.Flags().Lookup(name)
	}
	if len(arg) == 2 && arg[0] == '-' {
		return cmd.Flags().ShorthandLookup(arg[1:])
	}
	return nil
}
