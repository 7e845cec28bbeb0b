package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

const methodHelp = `
METHOD is Type::Name. Either may hold * as a wildcard, and may have type arguments, as in
'List<int>::Add'. A namespace and a list of parameters are optional.`

// A viewer is what the commands that list code have in common.
type viewer struct {
	programFlags
	inspector inspect.Inspector
	isJSON    bool
	// sections gathers the output for JSON.
	sections []section
	isFirst  bool
}

// A section is the listing of one method, or of a whole assembly.
type section struct {
	Title     string          `json:"title"`
	Lines     listing.Listing `json:"lines"`
	Decisions listing.Listing `json:"decisions,omitempty"`
}

func (v *viewer) command(use, short string, args cobra.PositionalArgs, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Long: short + ".\n" + methodHelp, Args: args, ValidArgsFunction: v.complete,
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			defer types.Catch(&err)
			defer v.removeScratch()
			footprint.Manage(v.config.MaxMemory)
			err = run(cmd, args)
			if v.sections != nil {
				return errors.Join(printJSON(v.sections), err)
			}
			return err
		}),
	}
	v.mayBeLibrary = true
	v.isFirst = true
	v.addFramework(cmd)
	v.addBuilding(cmd, preferRelease)
	cmd.Flags().BoolVar(&v.isJSON, "json", false, "print JSON, in which each line has its IL label and source line")
	return cmd
}

func printJSON[T []section | inspect.Comparison](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func wantsColour(to *os.File) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(to.Fd()))
}

func printLines(lines listing.Listing) error { return lines.Print(os.Stdout, wantsColour(os.Stdout)) }

// show prints a section, with its title as a comment if there is a mark to start one.
func (v *viewer) show(s section, mark string) error {
	if v.isJSON {
		v.sections = append(v.sections, s)
		return nil
	}
	var lines listing.Listing
	if !v.isFirst {
		lines.Printf("")
	}
	v.isFirst = false
	if mark != "" {
		lines.Printf("%s %s", mark, s.Title)
	}
	return printLines(slices.Concat(lines, s.Decisions, s.Lines))
}

// methods loads a program, and finds the methods that a pattern names.
func (v *viewer) methods(ctx context.Context, program, pattern string) (*host.Host, []*types.Method, error) {
	h, err := v.load(ctx, program)
	if err != nil {
		return nil, nil, err
	}
	found, err := lookup.Finder{Program: h.Main}.Methods(pattern)
	return h, found, err
}

// complete offers files for the program, and then its methods.
func (v *viewer) complete(cmd *cobra.Command, args []string, begun string) (names []string, directive cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	defer v.removeScratch()
	h, err := v.load(cmd.Context(), args[0])
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	names, _ = types.Try(func() []string { return methodNames(h.Main, begun) }) // A broken assembly offers none.
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}

// methodNames returns the names that start with a prefix: each with its type's short name if that fits, or else the full one.
func methodNames(a *types.Assembly, prefix string) (names []string) {
	fits := func(name string) bool { return strings.HasPrefix(name, prefix) && name == listing.Escape(name) }
	for _, t := range lookup.Types(a) {
		short, _, _ := strings.Cut(t.Name(), "`")
		for _, m := range t.Methods() {
			candidates := []string{short + "::" + m.Name(), t.FullName() + "::" + m.Name()}
			if i := slices.IndexFunc(candidates, fits); i >= 0 {
				names = append(names, candidates[i])
			}
		}
	}
	return names
}
