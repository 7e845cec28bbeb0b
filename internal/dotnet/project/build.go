package project

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Subfolder is where in vitro's cache folder the records of builds lie.
const Subfolder = "projects"

// Options are those that the SDK's commands share. Each may be empty.
type Options struct {
	Configuration string
	// PrefersRelease makes Release the configuration where neither the options nor the project name one.
	PrefersRelease bool
	// Framework chooses among a project's TargetFrameworks. The default is the newest .NET that vitro runs.
	Framework string
	// Properties are for MSBuild, each as NAME=VALUE.
	Properties []string
	// SkipsBuild takes what an earlier build has left, however old. SkipsRestore does so for packages only.
	SkipsBuild, SkipsRestore bool
	// Verbosity is one of MSBuild's levels. Without one only errors and warnings are shown.
	Verbosity string
}

// A Builder builds projects with the SDK.
type Builder struct {
	Options
	SDK sdk.SDK
	// Dir is a private folder that exists, for its records.
	Dir string
	// Log receives what the SDK prints.
	Log io.Writer
}

// Build brings a project up to date, and returns what it consists of. It starts MSBuild only if something has changed.
func (b Builder) Build(ctx context.Context, p Project) (Outputs, error) {
	path := b.recordPath(p)
	if last := readRecord(path); last.check() == upToDate {
		return last.Outputs, nil
	}
	unlock, err := b.lock(p)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Another process may have built it while this one waited.
	last := readRecord(path)
	state := last.check()
	if state == upToDate {
		return last.Outputs, nil
	}
	if b.SkipsBuild {
		return b.evaluate(ctx, p)
	}
	began := time.Now()
	log, err := b.runForOneFramework(ctx, p, func(b Builder) []string { return b.buildArguments(p, state == backdated) })
	if err != nil {
		return nil, err
	}
	outputs := log.outputs()
	if _, ok := outputs.Main(); !ok && !p.IsSolution() {
		return nil, fmt.Errorf("%s: its build gave no assembly", p)
	}
	if !b.SkipsRestore {
		// Without a record, the next run asks MSBuild again.
		_ = newRecord(outputs, b.inputsOf(p, log), began).write(path)
	}
	return outputs, nil
}

// evaluate says where a build would have put a project's assembly.
func (b Builder) evaluate(ctx context.Context, p Project) (Outputs, error) {
	log, err := b.runForOneFramework(ctx, p, func(b Builder) []string { return b.buildArguments(p, false) })
	if err != nil {
		return nil, err
	}
	outputs := log.outputs()
	if main, ok := outputs.Main(); ok {
		if err := sdk.CheckFile(main.Assembly); err != nil {
			return nil, fmt.Errorf("%s has not been built: %w", p, err)
		}
	}
	return outputs, nil
}

// Publish fills a folder with what "dotnet publish" gives for a framework-dependent program, and returns its assembly.
// Whatever the project says, the assemblies are plain IL in files of their own.
func (b Builder) Publish(ctx context.Context, p Project, dir string) (assembly string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	unlock, err := b.lock(p)
	if err != nil {
		return "", err
	}
	defer unlock()
	// Publishing always runs. Its record only serves to notice what MSBuild would not.
	path := b.recordPath(p) + ".published"
	isBackdated := readRecord(path).check() == backdated
	began := time.Now()
	log, err := b.runForOneFramework(ctx, p, func(b Builder) []string { return b.publishArguments(p, dir, isBackdated) })
	if err != nil {
		return "", err
	}
	if !b.SkipsBuild {
		_ = newRecord(nil, b.inputsOf(p, log), began).write(path) // Without it, MSBuild's own judgement stands.
	}
	main, ok := log.outputs().Main()
	assembly = filepath.Join(dir, filepath.Base(main.Assembly))
	if !ok || sdk.CheckFile(assembly) != nil {
		return "", fmt.Errorf("%s: publishing it gave no assembly; it may have IsPublishable switched off", p)
	}
	return assembly, nil
}

// runForOneFramework runs the SDK. If that fails because the project has several frameworks, it chooses one and tries again.
func (b Builder) runForOneFramework(ctx context.Context, p Project, arguments func(Builder) []string) (*buildLog, error) {
	result := b.run(ctx, p, arguments(b))
	if result.err != nil && result.log != nil && b.Framework == "" {
		if frameworks := result.log.frameworksOf(p); len(frameworks) > 0 {
			var ok bool
			b.Framework, ok = newestFramework(frameworks)
			if !ok {
				const format = "%s: it targets %s, and none of those is .NET %d or older for any system; choose one with --framework"
				return nil, fmt.Errorf(format, p, strings.Join(frameworks, ", "), sdk.Major)
			}
			result = b.run(ctx, p, arguments(b))
		}
	}
	_, _ = b.Log.Write(result.printed) // The build's result matters more than its messages.
	return result.log, result.err
}

// buildArguments gives the command for a build. A project goes to MSBuild itself, which unlike "dotnet build" prints no summary.
func (b Builder) buildArguments(p Project, isAfresh bool) []string {
	targets := "Build"
	properties := append(b.properties(), "SelfContained=false")
	switch {
	case b.SkipsBuild:
		targets = "GetTargetFrameworks"
		properties = append(properties, "VitroSkipsBuild=true")
	case isAfresh:
		targets = "Rebuild"
	}
	if !p.IsSolution() {
		targets = "VitroRequireOneFramework;" + targets + ";VitroReportRun"
	}
	args := slices.Concat([]string{string(p), "-target:" + targets}, prefixed("-property:", properties))
	restores := !b.SkipsRestore && !b.SkipsBuild
	switch {
	case p.isSource() && restores:
		return slices.Concat([]string{"build"}, args, b.frameworkOption())
	case p.isSource():
		return slices.Concat([]string{"build", "--no-restore"}, args, b.frameworkOption())
	case restores:
		// The restore is not told the framework, which it would force on the projects that this one refers to.
		args = slices.Concat(args, []string{"-restore"}, prefixed("-restoreProperty:", properties))
	}
	if b.Framework != "" {
		args = append(args, "-property:TargetFramework="+b.Framework)
	}
	return slices.Concat([]string{"msbuild", "-maxCpuCount"}, args)
}

// nativeForms are the properties that make a publish something else than plain assemblies.
var nativeForms = []string{
	"UseAppHost", "SelfContained", "PublishSelfContained", "PublishSingleFile", "PublishTrimmed", "PublishReadyToRun", "PublishAot",
}

func (b Builder) publishArguments(p Project, dir string, isAfresh bool) []string {
	targets := "Publish"
	if isAfresh && !b.SkipsBuild {
		targets = "Rebuild;Publish"
	}
	args := []string{"publish", string(p), "--output", dir, "-target:VitroRequireOneFramework;" + targets + ";VitroReportRun"}
	properties := b.properties()
	for _, name := range nativeForms {
		properties = append(properties, name+"=false")
	}
	if b.SkipsBuild {
		args = append(args, "--no-build")
	}
	if b.SkipsRestore {
		args = append(args, "--no-restore")
	}
	return slices.Concat(args, b.frameworkOption(), prefixed("-property:", properties))
}

// TestArguments returns those that make "dotnet test" find an output that the builder has built.
func (b Builder) TestArguments(o Output) []string {
	args := []string{string(o.Project), "--no-build", "--framework", o.Framework}
	if b.Verbosity != "" {
		args = append(args, "--verbosity", b.Verbosity)
	}
	properties := append(slices.Clone(b.Properties), "SelfContained=false", "Configuration="+o.Configuration)
	return append(args, prefixed("-property:", properties)...)
}

func (o Options) properties() []string {
	if o.Configuration == "" {
		return slices.Clone(o.Properties)
	}
	return append(slices.Clone(o.Properties), "Configuration="+o.Configuration)
}

func (o Options) frameworkOption() []string {
	if o.Framework == "" {
		return nil
	}
	return []string{"--framework", o.Framework}
}

func prefixed(prefix string, words []string) []string {
	result := make([]string, len(words))
	for i, word := range words {
		result[i] = prefix + word
	}
	return result
}
