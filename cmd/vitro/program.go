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
	stress    uint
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
	passes := strings.Join(opt.Optional(), ", ")
	cmd.Flags().Var((*passesFlag)(&p.config.JIT.Disabled), "disable", "switch these optimization passes off: "+passes)
	cmd.Flags().BoolVar(&p.config.JIT.Verify, "verify-ir", false, "check the IR after every pass")
	offer(cmd, "tier", tierNames)
	offer(cmd, "disable", opt.Optional())
}

func (p *programFlags) addStress(cmd *cobra.Command) {
	cmd.Flags().UintVar(&p.stress, "gc-stress", 0, "collect at least every `N` allocations, move all that may move, and verify the heap")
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
	p.config.Heap.Stress = int(p.stress)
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

// compile builds a C# file as a program or a library, whichever the command prefers. If the compiler says that the source
// is of the other kind, and the command accepts that, it builds it as such.
func (p *programFlags) compile(ctx context.Context, path string) (string, error) {
	program, err := csc.FileProgram(path)
	if err != nil {
		return "", err
	}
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

// openCompilerCache returns the cache's folder, after making sure that no other user can write to it.
func openCompilerCache() (string, error) {
	dir, err := sdk.CacheDir()
	if err != nil {
		return "", err
	}
	if err := codecache.MakePrivate(dir); err != nil {
		return "", err
	}
	return dir, codecache.MakePrivate(filepath.Join(dir, csc.Subfolder))
}

func (p *programFlags) compileUnit(ctx context.Context, unit csc.Unit) (assembly string, err error) {
	var compiler csc.Compiler
	compiler.SDK, err = sdk.DefaultRoots().FindSDK()
	if err != nil {
		return "", err
	}
	compiler.CacheDir, err = openCompilerCache()
	if err == nil {
		assembly, err = compiler.Compile(ctx, unit)
		if !errors.Is(err, csc.ErrUnwritable) {
			return assembly, err
		}
	}
	if p.scratch == "" {
		p.scratch, err = os.MkdirTemp("", "vitro-")
	}
	if p.scratch == "" {
		const cure = "set VITRO_CACHE to a folder that can"
		return "", fmt.Errorf("neither the cache nor the temporary folder can be written: %w; %s", err, cure)
	}
	compiler.CacheDir = p.scratch
	return compiler.Compile(ctx, unit)
}

func (p *programFlags) removeScratch() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch)
	}
}
