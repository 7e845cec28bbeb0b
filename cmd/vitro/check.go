package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/signals/inherited"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/check"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

type checkRun struct {
	programFlags
	jsonFile, sarifFile, suppressions string
	rules                             check.Config
	// testArgs are for the test platform.
	testArgs []string
	// resultDir is set if this process runs tests for another "vitro check", which prints the result.
	resultDir string
	// checker is made when the program is loaded.
	checker *check.Checker
}

func checkCommand() *cobra.Command {
	var c checkRun
	c.rules.Safety = check.Preferred
	c.config.NewChecker = c.newChecker
	cmd := &cobra.Command{
		Use:   "check [flags] [PROGRAM] [ARG...]",
		Short: "Run a program or a project's tests, and report misuse of memory",
		Long:  "Run a program, or the tests of a test project or a solution, and report misuse of memory.\n" + programHelp,
		Example: "  vitro check app.cs\n  vitro check --pointer-safety=strict --sarif=findings.sarif app.dll input.txt\n" +
			"  vitro check --filter Category=Unsafe Shop.Tests",
		Args: c.needsProgram,
		RunE: action(c.run),
	}
	endFlagsAtProgram(cmd)
	flags := cmd.Flags()
	c.addFramework(cmd)
	c.addBuilding(cmd, preferDebug)
	c.addLaunching(cmd)
	c.addHosting(cmd)
	c.addTestFlags(cmd)
	c.addLimits(cmd)
	flags.BoolVar(&c.config.JIT.Verify, "verify-ir", false, "check the IR after every pass")
	safetyUsage := "the rules for hidden pointers and leaks: " + strings.Join(safetyNames, ", ")
	flags.Var((*safetyFlag)(&c.rules.Safety), "pointer-safety", safetyUsage)
	flags.StringVar(&c.jsonFile, "json", "", "also write the findings to `FILE`, as JSON")
	flags.StringVar(&c.sarifFile, "sarif", "", "also write the findings to `FILE`, as SARIF")
	flags.StringVar(&c.suppressions, "suppressions", "", "pass over the findings that `FILE` lists")
	offer(cmd, "pointer-safety", safetyNames)
	return cmd
}

var safetyNames = []string{check.Relaxed: "relaxed", check.Preferred: "preferred", check.Strict: "strict"}

type safetyFlag check.Safety

func (s *safetyFlag) String() string { return safetyNames[*s] }
func (s *safetyFlag) Type() string   { return "MODE" }

func (s *safetyFlag) Set(name string) error {
	index := slices.Index(safetyNames, name)
	if index < 0 {
		return fmt.Errorf("the modes are %s", strings.Join(safetyNames, ", "))
	}
	*s = safetyFlag(index)
	return nil
}

func (c *checkRun) newChecker(rt *vm.Runtime, e *engine.Engine, frameworkDir string) (_ engine.Checker, err error) {
	c.checker, err = check.New(c.rules, rt, e, frameworkDir)
	return c.checker, err
}

func (c *checkRun) run(cmd *cobra.Command, args []string) (err error) {
	defer types.Catch(&err)
	defer c.removeScratch()
	inherited.Restore()
	footprint.Manage(c.config.MaxMemory)
	path, args := c.splitProgram(cmd, args)
	if err := prepareOutputs(path, &c.jsonFile, &c.sarifFile); err != nil {
		return err
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	result, ending := c.checkAny(cmd, path, args)
	if result.Findings == nil {
		return ending // Nothing has run.
	}
	if c.resultDir == "" {
		cmd.PrintErr(result.Text())
	}
	if len(result.Findings) > 0 {
		ending = exitStatus(check.StatusFound)
	}
	return cmp.Or(errors.Join(writeJSON(c.jsonFile, result), writeJSON(c.sarifFile, result.SARIF(root))), ending)
}

// checkAny runs a program or its tests, and returns what was found and how the run ended.
func (c *checkRun) checkAny(cmd *cobra.Command, path string, args []string) (result check.Result, ending error) {
	if project.IsSolutionFile(path) || isFolder(path) && hasSolution(path) {
		return c.checkTests(cmd, path, args)
	}
	found, err := c.resolve(cmd.Context(), path)
	switch {
	case err != nil:
		return result, err
	case c.resultDir != "":
		if err := c.reserveResult(); err != nil {
			return result, err
		}
	case holdsTests(found):
		return c.checkTests(cmd, cmp.Or(string(found.source), path), args)
	case c.testArgs != nil:
		return result, fmt.Errorf("%s: %s is for a test project, and this is none", path, c.testArgs[0])
	}
	return c.checkProgram(found, args)
}

func (c *checkRun) checkProgram(found resolved, args []string) (result check.Result, err error) {
	var suppressions string
	if c.suppressions != "" {
		suppressions, err = sourcemap.ReadAny(c.suppressions)
		if err != nil {
			return result, err
		}
	}
	h, args, err := c.startResolved(found, args)
	if err != nil {
		return result, err
	}
	if err := c.applySuppressions(h, suppressions); err != nil {
		return result, err
	}
	stop := c.startClock(h)
	ending := runToEnd(h, args, false)
	stop()
	return c.checker.Result(), ending
}

// applySuppressions takes the text of the file, whose patterns mean something only once the program is loaded.
func (c *checkRun) applySuppressions(h *host.Host, text string) (err error) {
	c.checker.Suppressions, err = check.ParseSuppressions(text, lookup.Finder{Program: h.Main})
	if err != nil {
		return fmt.Errorf("%s:%w", c.suppressions, err)
	}
	return nil
}

// writeJSON does nothing for "".
func writeJSON[T check.Result | check.SARIF](path string, content T) error {
	if path == "" {
		return nil
	}
	text, err := json.MarshalIndent(content, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}
