package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// A resolved is a PROGRAM that is ready to load.
type resolved struct {
	// path is that of an assembly, or of an executable that the SDK made for one.
	path string
	// executable is the launcher that the SDK built beside it, or the single file that it was unpacked from, or "".
	executable string
	singleFile *app.SingleFile
	// source is the project or C# file that it was built from, or "".
	source project.Project
	// isPlain says that the compiler alone built it, from one C# file.
	isPlain bool
	// output is what MSBuild says of it, or nil.
	output *project.Output
}

// resolve builds a PROGRAM, unless it is built already. Every command finds its program through it.
func (p *programFlags) resolve(ctx context.Context, path string) (resolved, error) {
	switch {
	case project.IsSolutionFile(path):
		return resolved{}, fmt.Errorf("%s: a solution, not a program; name one of its projects", path)
	case project.IsProjectFile(path) || isFolder(path):
		return p.buildProject(ctx, path)
	case csc.IsSource(path):
		found, err := p.compile(ctx, path)
		if errors.Is(err, csc.ErrNeedsMSBuild) {
			return p.buildProject(ctx, path)
		}
		return found, err
	}
	if err := sdk.CheckFile(path); err != nil {
		return resolved{}, err
	}
	file, err := app.OpenSingleFile(path)
	if file == nil {
		return resolved{path: path}, err
	}
	dir, err := p.writableFolder(app.Subfolder)
	if err != nil {
		return resolved{}, err
	}
	main, err := file.Unpack(dir)
	return resolved{path: main, executable: file.Path, singleFile: file}, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (p *programFlags) buildProject(ctx context.Context, path string) (found resolved, err error) {
	found.source, err = project.Find(path)
	if err != nil {
		return found, err
	}
	builder, err := p.builder()
	if err != nil {
		return found, err
	}
	if csc.IsSource(string(found.source)) {
		builder.PrefersRelease = true
	}
	if p.publishes {
		dir, err := p.scratchFolder("publish")
		if err == nil {
			found.path, err = builder.Publish(ctx, found.source, dir)
		}
		return found, err
	}
	outputs, err := builder.Build(ctx, found.source)
	output, _ := outputs.Main()
	found.path = output.Assembly
	found.output = &output
	if launcher := strings.TrimSuffix(output.Assembly, ".dll"); app.IsExecutable(launcher) {
		found.executable = launcher
	}
	return found, err
}

func (p *programFlags) builder() (builder project.Builder, err error) {
	builder = project.Builder{Options: p.building, Log: os.Stderr}
	builder.SDK, err = sdk.DefaultRoots().FindSDK()
	if err == nil {
		builder.Dir, err = p.writableFolder(project.Subfolder)
	}
	return builder, err
}

// compile builds a C# file with the compiler alone, if neither its directives nor the flags need more.
func (p *programFlags) compile(ctx context.Context, path string) (resolved, error) {
	unit, err := csc.FileProgram(path)
	if err != nil {
		return resolved{}, err
	}
	configuration := p.building.Configuration
	isConfigured := configuration == "" || unit.SetProperty("Configuration", configuration)
	if !isConfigured || p.building.Properties != nil || p.building.Framework != "" {
		return resolved{}, csc.ErrNeedsMSBuild
	}
	assembly, err := p.compileAsFits(ctx, unit)
	return resolved{path: assembly, source: project.Project(unit.Source.Path), isPlain: true}, err
}

// compileAsFits builds a program or a library, whichever the command prefers. If the compiler says that the source is of the
// other kind, and the command accepts that, it builds it as such.
func (p *programFlags) compileAsFits(ctx context.Context, program csc.Unit) (string, error) {
	if p.isLibrary {
		assembly, err := p.compileUnit(ctx, program.AsLibrary())
		if isRejected(err, csc.NeedsProgram) {
			return p.compileUnit(ctx, program)
		}
		return assembly, err
	}
	assembly, err := p.compileUnit(ctx, program)
	if p.mayBeLibrary && isRejected(err, csc.NeedsLibrary) {
		return p.compileUnit(ctx, program.AsLibrary())
	}
	return assembly, err
}

func isRejected(err error, diagnostic string) bool {
	rejection, ok := errors.AsType[*csc.Error](err)
	return ok && strings.Contains(rejection.Diagnostics, diagnostic)
}

func (p *programFlags) compileUnit(ctx context.Context, unit csc.Unit) (assembly string, err error) {
	var compiler csc.Compiler
	compiler.SDK, err = sdk.DefaultRoots().FindSDK()
	if err != nil {
		return "", err
	}
	if p.isUntrusted {
		compiler.Runner = p.sandboxedCompiler(compiler.SDK)
	}
	if dir, err := openCache(csc.Subfolder); err == nil {
		compiler.CacheDir = filepath.Dir(dir)
		assembly, err = compiler.Compile(ctx, unit)
		if !errors.Is(err, csc.ErrUnwritable) {
			return assembly, err
		}
	}
	compiler.CacheDir, err = p.scratchFolder("cache")
	if err != nil {
		return "", err
	}
	return compiler.Compile(ctx, unit)
}
