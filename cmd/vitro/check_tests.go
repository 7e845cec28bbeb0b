package main

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/tools/check"
	"github.com/vitro/vitro/internal/tools/testrun"
)

// When "vitro check" is given tests, each process that runs some is a "vitro check" of its own, which leaves its result in a
// folder. The first command gathers them.

// commonTestOptions are those of the test platforms that may stand among check's own flags.
var commonTestOptions = []string{"filter", "logger", "results-directory", "settings"}

func (c *checkRun) addTestFlags(cmd *cobra.Command) {
	for _, name := range commonTestOptions {
		cmd.Flags().Func(name, "for a test project, as with \"dotnet test\"", func(value string) error {
			c.testArgs = append(c.testArgs, "--"+name, value)
			return nil
		})
	}
	cmd.Flags().StringVar(&c.resultDir, "result-dir", "", "")
	cobra.CheckErr(cmd.Flags().MarkHidden("result-dir"))
}

// holdsTests reports whether a program is one that a test platform is to run.
func holdsTests(found resolved) bool {
	if found.output != nil {
		return found.output.Tests.IsTest()
	}
	return strings.HasSuffix(found.path, ".dll") && testrun.NeedsTestHost(found.path)
}

// checkTests returns the findings of all the processes, and how the tests ended.
func (c *checkRun) checkTests(cmd *cobra.Command, path string, args []string) (result check.Result, ending error) {
	targets, passed, err := parseTestArguments(cmd, args)
	if err != nil {
		return result, err
	}
	suites, err := c.findTests(cmd.Context(), append(targets, path))
	if err != nil {
		return result, err
	}
	dir, err := c.scratchFolder("results")
	if err != nil {
		return result, err
	}
	hostCommand := []string{"check", "--result-dir=" + dir, "--pointer-safety=" + safetyNames[c.rules.Safety]}
	if c.suppressions != "" {
		file, err := sdk.RealPath(c.suppressions)
		if err != nil {
			return result, err
		}
		hostCommand = append(hostCommand, "--suppressions="+file)
	}
	ending = c.runTests(cmd.Context(), suites, hostCommand, testrun.Config{Args: append(c.testArgs, passed...), IsChecked: true})
	result, unfinished, err := gatherResults(dir)
	if unfinished > 0 {
		cmd.PrintErrf("vitro: processes that were killed, and so not searched for leaks: %d\n", unfinished)
	}
	if err != nil {
		return result, err
	}
	return result, ending
}

// reserveResult makes the file that this process will write its result to. One that stays empty shows that it was killed.
func (c *checkRun) reserveResult() error {
	file, err := os.CreateTemp(c.resultDir, "result-")
	if err != nil {
		return err
	}
	c.jsonFile = file.Name()
	return file.Close()
}

func gatherResults(dir string) (all check.Result, unfinished int, err error) {
	all.Findings = []check.Finding{}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		var one check.Result
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // What cannot be read counts as unfinished.
		if json.Unmarshal(text, &one) != nil {
			unfinished++
		}
		for _, finding := range one.Findings {
			disownPlatforms(finding.Stack)
			for _, note := range finding.Notes {
				disownPlatforms(note.Stack)
			}
		}
		all.Findings = append(all.Findings, one.Findings...)
		all.Suppressed += one.Suppressed
	}
	slices.SortStableFunc(all.Findings, func(a, b check.Finding) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return all, unfinished, err
}

// platformNamespaces are those of the code that calls tests.
var platformNamespaces = []string{
	"Microsoft.VisualStudio.TestPlatform.", "Microsoft.VisualStudio.TestTools.",
	"Microsoft.TestPlatform.", "Microsoft.Testing.", "Xunit.", "NUnit.",
}

// disownPlatforms marks the frames of test platforms as not the user's, so that a report leaves them out as it does the class library's.
func disownPlatforms(stack check.Stack) {
	for i, frame := range stack {
		if slices.ContainsFunc(platformNamespaces, func(prefix string) bool { return strings.HasPrefix(frame.Method, prefix) }) {
			stack[i].IsUsers = false
		}
	}
}
