// Command vitro runs .NET programs, and shows how it compiles them.
//
// The package holds only flags and printing. Each command has a file that is named for it. program.go, limits.go and
// sdkflags.go have the flags that commands share. resolve.go turns PROGRAM into an assembly, and launch.go applies a project's
// settings to a run. standin.go lets a program start itself again. views.go has what the listing commands share, live.go
// what those share that ask a running process, and errors.go turns errors into exit statuses.
package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/dotnet/standin"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func main() {
	defer func() {
		if recovered := recover(); recovered != nil {
			os.Exit(report(os.Stderr, nil, failure{vm.FatalError(recovered)}))
		}
	}()
	if payload := selfimage.Payload(); payload != nil {
		ending := runBundled(payload, os.Args[1:])
		os.Exit(report(os.Stderr, nil, failure{ending}))
	}
	os.Exit(execute(os.Args))
}

// execute is given the whole command line, whose first word may be the name of a stand-in.
func execute(commandLine []string) int {
	args := commandLine[1:]
	standIn, err := standin.Open(commandLine[0])
	if err != nil {
		return report(os.Stderr, nil, failure{err})
	}
	if standIn != nil {
		args = standInArguments(standIn, args)
	}
	root := &cobra.Command{
		Use:           "vitro",
		Short:         "vitro runs .NET 10 programs on its own compiler and collector",
		Example:       "  vitro hello.cs\n  vitro run\n  vitro run --stats app.dll first second\n  vitro asm hello.cs 'Program::Main'",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(runCommand(), buildCommand(), bindCommand(), cacheCommand(), setupCommand(), infoCommand())
	root.AddCommand(ilCommand(), irCommand(), asmCommand(), diffCommand(), profileCommand(), exploreCommand())
	root.AddCommand(testCommand(), checkCommand(), compareCommand(), trialCommand(asGuide))
	root.AddCommand(debugCommand(), psCommand(), topCommand(), stacksCommand(), heapCommand())
	if namesProgram(root, args) {
		args = slices.Insert(args, 0, "run")
	}
	root.SetArgs(respell(root, args))
	cmd, err := root.ExecuteC()
	return report(os.Stderr, cmd, err)
}

// namesProgram reports whether a command line leaves out "run".
func namesProgram(root *cobra.Command, args []string) bool {
	if len(args) == 0 || isCommand(root, args[0]) {
		return false
	}
	_, err := os.Stat(args[0])
	return err == nil || strings.ContainsAny(args[0], "./") || strings.HasPrefix(args[0], "-")
}

func isCommand(root *cobra.Command, word string) bool {
	builtIn := []string{"help", "completion", "-h", "--help", "-v", "--version"}
	if slices.Contains(builtIn, word) || strings.HasPrefix(word, cobra.ShellCompRequestCmd) {
		return true
	}
	return slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == word || c.HasAlias(word) })
}
