package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine"
)

// programFlags are those of every command that loads a program.
type programFlags struct {
	framework string
	hosting   app.Options
	config    host.Config
	timeout   time.Duration
	// isLibrary says that C# is to be compiled as a library, with its documentation, unless it has top-level statements.
	isLibrary bool
	// mayBeLibrary says that it is to be compiled as one if it has no entry point.
	mayBeLibrary bool
	// needsMachineCode says that the command has nothing to show of the interpreter.
	needsMachineCode bool
	// scratch is the temporary folder that C# was compiled in, if the cache could not be used.
	scratch string
}

func (p *programFlags) addFramework(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.framework, "framework", "", "use the class library in `DIR`, a Microsoft.NETCore.App/10.x folder")
}

// addHosting adds the options of "dotnet exec", with which programs start others on the runtime that they run on.
func (p *programFlags) addHosting(cmd *cobra.Command) {
	flags := cmd.Flags()
	o := &p.hosting
	flags.StringVar(&o.RuntimeConfig, "runtimeconfig", "", "use `FILE` in place of the program's runtimeconfig.json")
	flags.StringVar(&o.DepsFile, "depsfile", "", "use `FILE` in place of the program's deps.json")
	flags.StringVar(&o.AdditionalDeps, "additional-deps", "", "also load what the deps.json files in `PATHS` list")
	flags.StringArrayVar(&o.ProbingPaths, "additionalprobingpath", nil, "look for packages in `DIR`")
	flags.StringVar(&o.RollForward, "roll-forward", "", "override the program's rollForward `POLICY`")
}

func (p *programFlags) addCompiler(cmd *cobra.Command, tier engine.Tier) {
	p.config.JIT.Tier = tier
	cmd.Flags().Var((*tierFlag)(&p.config.JIT.Tier), "tier", "how to compile: "+strings.Join(tierNames, ", "))
	cmd.Flags().Var((*passesFlag)(&p.config.JIT.Disabled), "disable", "switch these optimization passes off: "+strings.Join(opt.Optional(), ", "))
	cmd.Flags().BoolVar(&p.config.JIT.Verify, "verify-ir", false, "check the IR after every pass")
	offer(cmd, "tier", tierNames)
	offer(cmd, "disable", opt.Optional())
}

// offer gives the shell a flag's values.
func offer(cmd *cobra.Command, flag string, values []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

var tierNames = []string{engine.Auto: "auto", engine.Quick: "quick", engine.Optimized: "optimized", engine.Interpreter: "interpreter"}

type tierFlag engine.Tier

func (t *tierFlag) String() string { return tierNames[*t] }
func (t *tierFlag) Type() string   { return "TIER" }

func (t *tierFlag) Set(name string) error {
	index := slices.Index(tierNames, name)
	if index < 0 {
		return fmt.Errorf("the tiers are %s", strings.Join(tierNames, ", "))
	}
	*t = tierFlag(index)
	return nil
}

type passesFlag opt.PassSet

func (p *passesFlag) String() string { return "" }
func (p *passesFlag) Type() string   { return "PASS,..." }

func (p *passesFlag) Set(names string) error {
	set, err := opt.ParsePasses(strings.Split(names, ","))
	*p |= passesFlag(set)
	return err
}

// load makes a runtime for a program.
func (p *programFlags) load(ctx context.Context, path string) (_ *host.Host, err error) {
	if p.needsMachineCode && p.config.JIT.Interprets() {
		return nil, engine.ErrInterpreted
	}
	p.config.App, err = p.describe(ctx, path)
	if err != nil {
		return nil, err
	}
	p.config.Environment = os.Environ()
	p.config.Stderr = os.Stderr
	return host.New(p.config)
}

// describe finds a program's files. It first compiles one that is C#.
func (p *programFlags) describe(ctx context.Context, path string) (*app.App, error) {
	if err := sdk.CheckFile(path); err != nil {
		return nil, err
	}
	framework, err := sdk.FindFramework(p.framework)
	if err != nil {
		return nil, err
	}
	if isSource(path) {
		path, err = p.compile(ctx, path)
		if err != nil {
			return nil, err
		}
	}
	p.hosting.KeepsFramework = p.framework != ""
	return p.hosting.Load(path, framework)
}

func isSource(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cs") }

// assemblyOf returns the file of a program's own assembly.
func (p *programFlags) assemblyOf(ctx context.Context, path string) (string, error) {
	if isSource(path) {
		return p.compile(ctx, path)
	}
	return app.MainAssembly(path)
}

func (p *programFlags) compile(ctx context.Context, path string) (assembly string, err error) {
	unit, err := csc.FileProgram(path)
	if err != nil {
		return "", err
	}
	first := unit
	second := unit.AsLibrary()
	complaint := csc.NeedsLibrary
	if p.isLibrary {
		first, second, complaint = second, first, csc.NeedsProgram
	}
	assembly, err = p.compileUnit(ctx, first)
	if rejection, ok := errors.AsType[*csc.Error](err); ok && (p.isLibrary || p.mayBeLibrary) && strings.Contains(rejection.Diagnostics, complaint) {
		return p.compileUnit(ctx, second)
	}
	return assembly, err
}

func (p *programFlags) compileUnit(ctx context.Context, unit csc.Unit) (assembly string, err error) {
	var compiler csc.Compiler
	compiler.SDK, err = sdk.DefaultRoots().FindSDK()
	if err != nil {
		return "", err
	}
	compiler.CacheDir, err = sdk.CacheDir()
	if err == nil && codecache.MakePrivate(compiler.CacheDir) == nil && codecache.MakePrivate(filepath.Join(compiler.CacheDir, csc.Subfolder)) == nil {
		assembly, err = compiler.Compile(ctx, unit)
		if !errors.Is(err, csc.ErrUnwritable) {
			return assembly, err
		}
	}
	if p.scratch == "" {
		p.scratch, err = os.MkdirTemp("", "vitro-")
	}
	if p.scratch == "" {
		return "", fmt.Errorf("neither the cache nor the temporary folder can be written: %w; set VITRO_CACHE to a folder that can", err)
	}
	compiler.CacheDir = p.scratch
	return compiler.Compile(ctx, unit)
}

func (p *programFlags) removeScratch() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch)
	}
}
