package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/tools/live"
)

type topRun struct {
	askingFlags
	interval time.Duration
	count    uint
	isJSON   bool
}

func topCommand() *cobra.Command {
	var t topRun
	cmd := &cobra.Command{
		Use:     "top [flags] PID",
		Short:   "Show a running program's counters, a line each second",
		Example: "  vitro top 4711\n  vitro top --interval 10s -n 6 --json 4711",
		Args:    needsProcess,
		RunE:    action(t.run),
	}
	t.addAsking(cmd)
	cmd.Flags().Var((*timeoutFlag)(&t.interval), "interval", "wait this long between two lines (default 1s)")
	cmd.Flags().UintVarP(&t.count, "count", "n", 0, "stop after `N` lines")
	cmd.Flags().BoolVar(&t.isJSON, "json", false, "print the totals so far, as a line of JSON each time")
	return cmd
}

func (t *topRun) run(cmd *cobra.Command, args []string) error {
	client, err := t.dial(args[0])
	if err != nil {
		return err
	}
	defer client.Close()
	before, err := client.Counters()
	if err != nil {
		return err
	}
	ticks := time.Tick(cmp.Or(t.interval, time.Second))
	for row := uint(0); t.count == 0 || row < t.count; row++ {
		<-ticks
		now, err := client.Counters()
		if ended, ok := errors.AsType[*live.EndedError](err); ok {
			cmd.PrintErrln("vitro:", ended)
			return nil
		}
		if err != nil {
			return err
		}
		if err := t.print(row, before, now); err != nil {
			return err
		}
		before = now
	}
	return nil
}

func (t *topRun) print(row uint, before, now *live.Counters) error {
	const headingEvery = 20
	if t.isJSON {
		return json.NewEncoder(os.Stdout).Encode(now)
	}
	heading := listing.Line{Kind: listing.Source}
	values := listing.Line{Kind: listing.Plain}
	for _, c := range topColumns(before, now) {
		heading.Text += fmt.Sprintf("%*s", c.width, c.title)
		values.Text += fmt.Sprintf(" %*s", c.width-1, c.value)
	}
	if row%headingEvery == 0 {
		return printLines(listing.Listing{heading, values})
	}
	return printLines(listing.Listing{values})
}

type topColumn struct {
	title string
	width int
	value string
}

// topColumns has sizes and queues as they are now, and the rest as it was between the two readings.
func topColumns(before, now *live.Counters) []topColumn {
	elapsed := max(now.Clock-before.Clock, 1)
	size := func(bytes int64) string { return fmt.Sprintf("%.1fM", megabytes(mem.Size(bytes))) }
	return []topColumn{
		{"cpu", 5, fmt.Sprintf("%.0f%%", 100*float64(now.ProcessorTime-before.ProcessorTime)/float64(elapsed))},
		{"resident", 10, size(now.Resident)},
		{"heap", 9, size(now.Heap)},
		{"alloc/s", 9, size(int64(float64(now.Allocated-before.Allocated) / elapsed.Seconds()))},
		{"gcs", 5, fmt.Sprint(now.Collections - before.Collections)},
		{"full", 5, fmt.Sprint(now.FullCollections - before.FullCollections)},
		{"paused", 9, fmt.Sprintf("%.1fms", (now.Paused-before.Paused).Seconds()*1000)},
		{"thrown", 8, fmt.Sprint(now.Exceptions - before.Exceptions)},
		{"contended", 10, fmt.Sprint(now.Contentions - before.Contentions)},
		{"threads", 8, fmt.Sprint(now.Threads)},
		{"pool", 5, fmt.Sprint(now.PoolThreads)},
		{"queue", 7, fmt.Sprint(now.PoolQueue)},
		{"compiled", 9, fmt.Sprint(now.Compiled - before.Compiled)},
		{"in", 7, fmt.Sprintf("%dms", (now.CompileTime - before.CompileTime).Milliseconds())},
	}
}
