package main

import (
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/format/sourcemap"
)

func stacksCommand() *cobra.Command {
	var asking askingFlags
	var isJSON bool
	cmd := &cobra.Command{
		Use:     "stacks [flags] PID",
		Short:   "Show a running program's threads, pending async methods, locks and deadlocks",
		Example: "  vitro stacks 4711",
		Args:    needsProcess,
		RunE: action(func(_ *cobra.Command, args []string) error {
			client, err := asking.dial(args[0])
			if err != nil {
				return err
			}
			defer client.Close()
			report, err := client.Stacks()
			switch {
			case err != nil:
				return err
			case isJSON:
				return json.NewEncoder(os.Stdout).Encode(report)
			}
			return printLines(report.Listing(new(sourcemap.Map)))
		}),
	}
	asking.addAsking(cmd)
	cmd.Flags().BoolVar(&isJSON, "json", false, "print JSON")
	return cmd
}
