package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
)

// programFlags are those of every command that loads a program.
type programFlags struct {
	framework string
	hosting   app.Options
	config    host.Config
	timeout   time.Duration
	// processorTime is zero for no limit.
	processorTime time.Duration
	stress        stressFlag
	disabled      passesFlag
	building      project.Options
	launching     launchFlags
	// inherited is the command of the stand-in that started this process, or nil.
	inherited []string
	// publishes says that what MSBuild builds is to be published, into the scratch folder.
	publishes bool
	// isLibrary says that C# is to be compiled as a library, with its documentation, unless it has top-level statements.
	isLibrary bool
	// mayBeLibrary says that it is to be compiled as one if it has no entry point.
	mayBeLibrary bool
	// isUntrusted says that C# is to be compiled in a sandbox.
	isUntrusted bool
	// needsMachineCode says that the command has nothing to show of the interpreter.
	needsMachineCode bool
	// workingDir is the current folder at the time that the program was loaded, or "" before that.
	workingDir string
	// scratch is a temporary folder, or "" until one is needed. It also stands in for a cache that cannot be used.
	scratch string
}

func (p *programFlags) addFramework(cmd *cobra.Command) {
	const usage = "build for this target `FRAMEWORK`, such as net10.0; or use the class library in this Microsoft.NETCore.App/10.x folder"
	cmd.Flags().VarP(frameworkFlag{dir: &p.framework, target: &p.building.Framework}, "framework", "f", usage)
}

// A frameworkFlag takes a folder or, as with the SDK's commands, the name of a target framework.
type frameworkFlag struct{ dir, target *string }

func (f frameworkFlag) String() string { return "" }
func (f frameworkFlag) Type() string   { return "FRAMEWORK" }

func (f frameworkFlag) Set(value string) error {
	switch {
	case value == "":
	case regexp.MustCompile(`(?i)^net(coreapp|standard)?\d[^/]*$`).MatchString(value) && !isFolder(value):
		*f.target = value
	default:
		*f.dir = value
	}
	return nil
}

// addHosting adds the options of "dotnet exec", with which programs start others on the runtime that they run on.
func (p *programFlags) addHosting(cmd *cobra.Command) {
	flags := cmd.Flags()
	o := &p.hosting
	flags.StringVar(&o.RuntimeConfig, "runtimeconfig", "", "use `FILE` in place of the program's runtimeconfig.json")
	flags.StringVar(&o.DepsFile, "depsfile", "", "use `FILE` in place of the program's deps.json")
	flags.StringVar(&o.AdditionalDeps, "additional-deps", "", "also load what the deps.json files in `PATHS` list")
	flags.StringArrayVar(&o.ProbingPaths, "additionalprobingpath", nil, "look for packages in `DIR`")
	flags.StringVar(&o.FrameworkVersion, "fx-version", "", "use exactly this `VERSION` of the program's framework")
	flags.Func("roll-forward-on-no-candidate-fx", "the older form of --roll-forward: `N` is 0, 1 or 2", func(text string) error {
		number, err := strconv.Atoi(text)
		if err != nil || number < 0 || number > 2 {
			return errors.New("give 0, 1 or 2")
		}
		o.RollForward = app.LegacyRollPolicy(number)
		return nil
	})
	flags.StringVar(&o.RollForward, "roll-forward", "", "override the program's rollForward `POLICY`")
	p.addInheritance(cmd)
}

func (p *programFlags) addCompiler(cmd *cobra.Command, tier engine.Tier) {
	p.config.JIT.Tier = tier
	cmd.Flags().Var((*tierFlag)(&p.config.JIT.Tier), "tier", "how to compile: "+strings.Join(tierNames, ", "))
	cmd.Flags().BoolVar(&p.config.JIT.Verify, "verify-ir", false, "check the IR after every pass")
	offer(cmd, "tier", tierNames)
	p.addDisable(cmd)
}

func (p *programFlags) addDisable(cmd *cobra.Command) {
	p.disabled.set = &p.config.JIT.Disabled
	cmd.Flags().Var(&p.disabled, "disable", "switch these optimization passes off: "+strings.Join(opt.Optional(), ", "))
	offer(cmd, "disable", opt.Optional())
}

func (p *programFlags) addStress(cmd *cobra.Command) {
	cmd.Flags().Var(&p.stress, "gc-stress", "collect at least every `N` allocations, move all that may move, and verify the heap;\n"+
		"\"concurrent\" keeps a concurrent cycle always under way, and \"concurrent:N\" does both")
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

// A passesFlag keeps the names too, so that they can be handed on.
type passesFlag struct {
	set   *opt.PassSet
	names []string
}

func (p *passesFlag) String() string { return strings.Join(p.names, ",") }
func (p *passesFlag) Type() string   { return "PASS,..." }

func (p *passesFlag) Set(names string) error {
	set, err := opt.ParsePasses(strings.Split(names, ","))
	*p.set |= set
	p.names = append(p.names, names)
	return err
}

// load makes a runtime for a program.
func (p *programFlags) load(ctx context.Context, path string) (*host.Host, error) {
	found, err := p.resolve(ctx, path)
	if err != nil {
		return nil, err
	}
	return p.loadResolved(found)
}

func (p *programFlags) loadResolved(found resolved) (_ *host.Host, err error) {
	if p.needsMachineCode && p.config.JIT.Interprets() {
		return nil, engine.ErrInterpreted
	}
	p.config.App, err = p.describe(found)
	if err != nil {
		return nil, err
	}
	p.workingDir, _ = os.Getwd() // It matters only to relative paths, which could not have been opened without it.
	p.config.Self = &self{flags: p, program: cmp.Or(found.executable, found.path)}
	p.config.Environment = os.Environ()
	p.config.Stderr = os.Stderr
	p.config.Heap.Stress = p.stress.interval
	p.config.Heap.StressCycles = p.stress.isConcurrent
	return host.New(p.config)
}

// describe finds a program's files.
func (p *programFlags) describe(found resolved) (*app.App, error) {
	framework, err := sdk.FindFramework(p.framework)
	if errors.Is(err, sdk.ErrNotFound) {
		framework, err = p.ownFramework(found.path, err)
	}
	if err != nil {
		return nil, err
	}
	p.hosting.KeepsFramework = p.framework != ""
	p.hosting.SingleFile = found.singleFile
	return p.hosting.Load(found.path, framework)
}

// ownFramework returns the class library that a self-contained program has brought, for a machine that has none.
func (p *programFlags) ownFramework(path string, notFound error) (framework sdk.Framework, err error) {
	main, err := app.MainAssembly(path)
	if err != nil || !app.HasOwnFramework(main) {
		return framework, notFound
	}
	dir, err := p.writableFolder(app.Subfolder)
	if err == nil {
		framework, err = app.OwnFramework(main, dir)
	}
	if err != nil {
		return framework, fmt.Errorf("%w, and %w", err, notFound)
	}
	return framework, nil
}

// childFlags returns the flags that every command which starts vitro again hands on.
func (p *programFlags) childFlags() []string {
	flags := []string{fmt.Sprint("--verify-ir=", p.config.JIT.Verify)}
	if p.framework != "" {
		flags = append(flags, "--framework="+p.absolute(p.framework))
	}
	if p.disabled.names != nil {
		flags = append(flags, "--disable="+p.disabled.String())
	}
	if p.config.MaxMemory > 0 {
		flags = append(flags, fmt.Sprint("--max-memory=", p.config.MaxMemory))
	}
	return flags
}
