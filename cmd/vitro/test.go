package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/dotnet/standin"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/testrun"
)

func testCommand() *cobra.Command {
	var program programFlags
	var targets, passed []string
	cmd := &cobra.Command{
		Use:   "test [PROJECT | SOLUTION | FOLDER | ASSEMBLY...] [flags] [-- SETTING...]",
		Short: "Run a project's tests on vitro",
		Long: "Build a test project or a solution if something has changed, and run its tests on vitro.\n" +
			"Options that are not listed here, such as --filter and --logger, are passed to the test platform.",
		Example:            "  vitro test\n  vitro test Shop.slnx -c Release --filter Category=Fast --logger trx",
		DisableFlagParsing: true,
		Args: func(cmd *cobra.Command, args []string) (err error) {
			targets, passed, err = parseTestArguments(cmd, args)
			return err
		},
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			if asksForHelp, _ := cmd.Flags().GetBool("help"); asksForHelp {
				return cmd.Help()
			}
			defer program.removeScratch()
			if program.launching.program != "" {
				targets = append(targets, program.launching.program)
			}
			suites, err := program.findTests(cmd.Context(), targets)
			if err != nil {
				return err
			}
			hostCommand := []string{"exec", "--tier=" + tierNames[program.config.JIT.Tier], program.stress.flag()}
			return program.runTests(cmd.Context(), suites, hostCommand, testrun.Config{Args: passed})
		}),
	}
	program.addFramework(cmd)
	program.addBuilding(cmd, preferDebug)
	program.addLaunchProfile(cmd)
	program.addCompiler(cmd, engine.Auto)
	program.addLimits(cmd)
	program.addStress(cmd)
	flags := cmd.Flags()
	flags.Lookup("timeout").Usage = "stop each process that runs tests after this long, as in 10m"
	flags.StringVar(&program.launching.program, "project", "", "test this project or `FOLDER`")
	flags.StringVar(&program.launching.program, "solution", "", "test the solution `FILE`")
	flags.VarP(propertyFlag{&program.building, "OutputPath", filepath.Abs}, "output", "o", "build into this folder")
	return cmd
}

// parseTestArguments applies a command's own flags wherever they stand. Of the rest, it parts what to test from what is for the
// test platform. It does not know that platform's options, so it takes the words after one for its values, unless they name tests.
func parseTestArguments(cmd *cobra.Command, args []string) (targets, passed []string, err error) {
	var own []string
	// option is the platform's option that the next word may belong to, or "".
	option := ""
	for len(args) > 0 && args[0] != "--" {
		arg := respellFlag(args[0])
		name, _, _ := strings.Cut(arg, "=")
		count := 1
		switch {
		case lookUpFlag(cmd, name) != nil:
			own = append(own, arg)
			if takesValue(cmd, arg) && len(args) > 1 {
				own = append(own, args[1])
				count = 2
			}
			option = ""
		case strings.HasPrefix(arg, "-"):
			passed = append(passed, args[0])
			option = arg
		case option == "" || strings.ContainsAny(option, "=:") || !needsValue(option) && namesTests(arg):
			targets = append(targets, arg)
			option = ""
		default:
			passed = append(passed, arg)
			option = "-" // Microsoft.Testing.Platform has options with several values.
		}
		args = args[count:]
	}
	return targets, append(passed, args...), cmd.Flags().Parse(own)
}

// needsValue knows the platforms' options whose value may well be the name of a project's folder.
func needsValue(option string) bool {
	return strings.HasPrefix(option, "--filter") || strings.HasSuffix(option, "-path") || strings.HasSuffix(option, "-directory")
}

// namesTests reports whether a word has the form of something to test.
func namesTests(word string) bool {
	if isFolder(word) {
		return hasProject(word) || hasSolution(word)
	}
	return project.IsProjectFile(word) || project.IsSolutionFile(word) || strings.HasSuffix(word, ".dll") && sdk.CheckFile(word) == nil
}

// findTests builds some projects and solutions, and returns the test projects in them. It takes assemblies as they are.
func (p *programFlags) findTests(ctx context.Context, targets []string) (suites project.Outputs, err error) {
	if len(targets) == 0 {
		targets = []string{"."}
	}
	for _, path := range targets {
		if strings.EqualFold(filepath.Ext(path), ".dll") {
			assembly, err := app.MainAssembly(path)
			if err != nil {
				return nil, err
			}
			suites = append(suites, testrun.OfAssembly(assembly))
			continue
		}
		found, err := p.buildTests(ctx, path)
		if err != nil {
			return nil, err
		}
		suites = append(suites, found...)
	}
	return suites, nil
}

func (p *programFlags) buildTests(ctx context.Context, path string) (project.Outputs, error) {
	target, err := project.FindSolution(path)
	if err != nil {
		return nil, err
	}
	builder, err := p.builder()
	if err != nil {
		return nil, err
	}
	outputs, err := builder.Build(ctx, target)
	if err != nil {
		return nil, err
	}
	if tests := outputs.Tests(); len(tests) > 0 {
		return tests, nil
	}
	return nil, fmt.Errorf("%s: it has no test project; one refers to Microsoft.NET.Test.Sdk or to Microsoft.Testing.Platform", target)
}

// runTests runs each process that holds tests with a subcommand of vitro. It gives an error as runToEnd does.
func (p *programFlags) runTests(ctx context.Context, suites project.Outputs, hostCommand []string, config testrun.Config) error {
	if p.timeout > 0 {
		hostCommand = append(hostCommand, "--timeout="+p.timeout.String())
	}
	vitro, err := selfimage.Path()
	if err != nil {
		return err
	}
	dir, err := p.scratchFolder(standin.Subfolder)
	if err != nil {
		return err
	}
	settings := standin.Settings{Command: slices.Concat(hostCommand, p.childFlags())}
	config.StandIn = func(assembly string) (string, error) {
		return standin.StandIn{Program: assembly, Settings: settings}.Create(dir, vitro)
	}
	config.Launch = func(source project.Project) (project.Launch, error) {
		launch, err := p.launching.read(resolved{source: source})
		launch.Environment = append(launch.Environment, p.launching.environment...)
		return launch, err
	}
	config.Builder = p.builder
	if err := setEnvironment(p.launching.environment); err != nil {
		return err
	}
	status, err := config.Run(ctx, suites)
	if err != nil {
		return err
	}
	return exitStatus(status)
}
