package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/control"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/tools/listing"
)

func psCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ps",
		Short: "List your processes that run a program on vitro, and can be asked",
		Args:  cobra.NoArgs,
		RunE: action(func(*cobra.Command, []string) error {
			const columns = "%8v %11v %11v %11v  %s"
			ids, err := control.Processes()
			if err != nil {
				return err
			}
			lines := listing.Listing{{Text: fmt.Sprintf(columns, "pid", "age", "processor", "resident", "command"), Kind: listing.Source}}
			for _, id := range ids {
				p, err := linux.DescribeProcess(id)
				if err != nil {
					continue // It has just ended.
				}
				command := strings.Join(p.Arguments, " ")
				if p.Folder != "" {
					command += "  (in " + p.Folder + ")"
				}
				resident := fmt.Sprintf("%.1f MB", megabytes(mem.Size(p.Resident)))
				text := fmt.Sprintf(columns, id, p.Age.Round(time.Second), p.ProcessorTime.Round(time.Second/10), resident, command)
				lines = append(lines, listing.Line{Text: text, Kind: listing.Plain})
			}
			return printLines(lines)
		}),
	}
}
