package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// An Output is the assembly that one project gives for one target framework.
type Output struct {
	Project  Project
	Assembly string
	// Configuration is the project's own, to which a solution may have mapped another.
	Configuration string
	// Framework is the project's name for the target framework, such as net10.0.
	Framework string
	// Version is that of .NET which it targets. It is zero for other frameworks, and for those of another system.
	Version sdk.Version
	// Run is nil but for the project that the builder was asked for.
	Run   *RunProperties
	Tests TestProperties
}

// RunProperties are the project's RunCommand, RunArguments and RunWorkingDirectory.
type RunProperties struct{ Command, Arguments, Dir string }

// TestProperties say which test platforms can run a project.
type TestProperties struct {
	// HasAdapter says that VSTest can run it. IsApplication says that it is a Microsoft.Testing.Platform program.
	HasAdapter, IsApplication bool
	// PrefersApplication says that it is to be run as a program even where VSTest is the default.
	PrefersApplication bool
	// Arguments are for that program.
	Arguments []string
}

// IsTest reports whether the project has tests.
func (t TestProperties) IsTest() bool { return t.HasAdapter || t.IsApplication }

// outputs returns what vitro.targets has reported.
func (l *buildLog) outputs() Outputs {
	var outputs Outputs
	for _, item := range l.lists {
		assembly := item.get("VitroOutput")
		isKnown := slices.ContainsFunc(outputs, func(o Output) bool { return o.Assembly == assembly })
		if assembly != "" && !isKnown {
			outputs = append(outputs, l.outputOf(item))
		}
	}
	slices.SortFunc(outputs, func(a, b Output) int { return strings.Compare(a.Assembly, b.Assembly) })
	return outputs
}

func (l *buildLog) outputOf(item properties) Output {
	output := Output{Project: Project(item.get("Project")), Assembly: item.get("VitroOutput"), Framework: item.get("Framework")}
	output.Configuration = item.get("Configuration")
	if version, ok := strings.CutPrefix(item.get("FrameworkMoniker"), ".NETCoreApp,Version=v"); ok && item.get("Platform") == "" {
		output.Version, _ = sdk.ParseVersion(version) // MSBuild has accepted it.
	}
	output.Tests = TestProperties{
		HasAdapter:         item.isTrue("IsTestProject"),
		IsApplication:      item.isTrue("IsTestApplication"),
		PrefersApplication: item.isTrue("PrefersTestApplication"),
		Arguments:          splitArguments(item.get("TestArguments")),
	}
	for _, run := range l.lists {
		if run.get("VitroRun") == output.Assembly {
			output.Run = &RunProperties{Command: run.get("Command"), Arguments: run.get("Arguments"), Dir: run.get("WorkingDirectory")}
		}
	}
	return output
}

// Outputs are those of a project and of all that it refers to, or those of a solution.
type Outputs []Output

// Main returns the output of the project that was asked for. A solution has none.
func (all Outputs) Main() (Output, bool) {
	index := slices.IndexFunc(all, func(o Output) bool { return o.Run != nil })
	if index < 0 {
		return Output{}, false
	}
	return all[index], true
}

// Tests returns an output for each test project: the one for the newest .NET that vitro runs, if there are several.
func (all Outputs) Tests() Outputs {
	if main, ok := all.Main(); ok {
		all = Outputs{main}
	}
	rank := func(o Output) int {
		if o.Version.Major > sdk.Major {
			return 0
		}
		return o.Version.Major
	}
	tests := slices.DeleteFunc(slices.Clone(all), func(o Output) bool { return !o.Tests.IsTest() })
	slices.SortFunc(tests, func(a, b Output) int { return cmp.Or(cmp.Compare(a.Project, b.Project), rank(b)-rank(a)) })
	return slices.CompactFunc(tests, func(a, b Output) bool { return a.Project == b.Project })
}

// Arguments returns those that the project gives its program.
func (o Output) Arguments() ([]string, error) {
	args := splitArguments(o.Run.Arguments)
	switch {
	case o.Run.Command == "" || o.Run.Command == strings.TrimSuffix(o.Assembly, filepath.Ext(o.Assembly)):
		return args, nil
	case filepath.Base(o.Run.Command) == "dotnet" && len(args) >= 2 && args[0] == "exec" && args[1] == o.Assembly:
		return args[2:], nil
	}
	const format = "%s: it is started by the command %q, which vitro cannot stand in for; to run its assembly alone, name %s"
	return nil, fmt.Errorf(format, o.Project, o.Run.Command, o.Assembly)
}

// frameworksOf returns the TargetFrameworks of a project whose build was not told which of them is meant.
func (l *buildLog) frameworksOf(p Project) []string {
	for _, e := range l.evaluations {
		path := e.properties.get("MSBuildProjectFullPath")
		isMeant := path == string(p) || e.properties.get("EntryPointFilePath") == string(p)
		if isMeant && e.properties.isTrue("IsCrossTargetingBuild") {
			return splitList(e.properties.get("TargetFrameworks"))
		}
	}
	return nil
}

// newestFramework returns the one for the newest .NET that vitro runs.
func newestFramework(frameworks []string) (best string, ok bool) {
	var newest sdk.Version
	for _, name := range frameworks {
		number := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "net"), "coreapp")
		// One such as net10.0-windows, which is for another system, reads as a prerelease.
		version, err := sdk.ParseVersion(number)
		if err == nil && version.Prerelease == "" && version.Major <= sdk.Major && version.Compare(newest) > 0 {
			best = name
			newest = version
		}
	}
	return best, best != ""
}

// splitList splits one of MSBuild's lists.
func splitList(list string) (parts []string) {
	for part := range strings.SplitSeq(list, ";") {
		if part := strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
