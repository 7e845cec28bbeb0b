package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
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
	stress    uint
	building  project.Options
	launching launchFlags
	// publishes says that what MSBuild builds is to be published, into the scratch folder.
	publishes bool
	// isLibrary says that C# is to be compiled as a library, with its documentation, unless it has top-level statements.
	isLibrary bool
	// mayBeLibrary says that it is to be compiled as one if it has no entry point.
	mayBeLibrary bool
	// needsMachineCode says that the command has nothing to show of the interpreter.
	needsMachineCode bool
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

// describe finds a program's files. It first builds one that is not an assembly.
func (p *programFlags) describe(ctx context.Context, path string) (*app.App, error) {
	found, err := p.resolve(ctx, path)
	if err != nil {
		return nil, err
	}
	framework, err := sdk.FindFramework(p.framework)
	if err != nil {
		return nil, err
	}
	p.hosting.KeepsFramework = p.framework != ""
	return p.hosting.Load(found.path, framework)
}
