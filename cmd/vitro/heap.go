package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/tools/heap"
)

type heapRun struct {
	askingFlags
	output, jsonFile, base string
	class                  string
	top, paths             uint16
}

func heapCommand() *cobra.Command {
	var r heapRun
	cmd := &cobra.Command{
		Use:   "heap [flags] PID|FILE",
		Short: "Show a running program's live objects, and what keeps them alive",
		Example: "  vitro heap 4711\n" +
			"  vitro heap --type Subscriber 4711\n" +
			"  vitro heap --json before.json 4711\n" +
			"  vitro heap --base before.json 4711\n" +
			"  vitro heap -o heap.pprof before.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`name one process by its id, or one snapshot's file; "vitro ps" lists the processes`)
			}
			return nil
		},
		RunE: action(r.run),
	}
	r.addAsking(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&r.output, "output", "o", "", "write the snapshot to `FILE`, for go tool pprof")
	flags.StringVar(&r.jsonFile, "json", "", "write the snapshot to `FILE`, for --base and to be shown later")
	flags.StringVar(&r.base, "base", "", "show what has changed since the snapshot in `FILE`")
	flags.StringVar(&r.class, "type", "", "show only the type `NAME` and paths to it, or those whose names contain that")
	flags.Uint16Var(&r.top, "top", heap.DefaultRows, "list `N` rows in each table")
	flags.Uint16Var(&r.paths, "paths", heap.DefaultPaths, "find `N` paths from the roots")
	return cmd
}

func (r *heapRun) run(_ *cobra.Command, args []string) (err error) {
	if err := prepareOutputs("", &r.output, &r.jsonFile); err != nil {
		return err
	}
	var base *heap.Snapshot
	if r.base != "" {
		base, err = heap.ReadFile(r.base)
		if err != nil {
			return err
		}
	}
	snapshot, err := r.snapshot(args[0], heap.Options{Paths: int(r.paths), Type: r.class})
	if err != nil {
		return err
	}
	if err := r.write(snapshot); err != nil {
		return err
	}
	view := heap.View{Rows: int(r.top), Type: r.class}
	if base != nil {
		return printLines(snapshot.Since(base, view))
	}
	return printLines(snapshot.Listing(view))
}

// snapshot takes a new one of a process, or reads one from a file.
func (a *askingFlags) snapshot(source string, options heap.Options) (*heap.Snapshot, error) {
	if _, isProcess := parseProcess(source); !isProcess {
		return heap.ReadFile(source)
	}
	client, err := a.dial(source)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.Heap(options)
}

func (r *heapRun) write(snapshot *heap.Snapshot) (err error) {
	var pprof, text bytes.Buffer
	if r.output != "" {
		err = cmp.Or(snapshot.WritePprof(&pprof), os.WriteFile(r.output, pprof.Bytes(), 0o666))
	}
	if r.jsonFile == "" {
		return err
	}
	return errors.Join(err, json.NewEncoder(&text).Encode(snapshot), os.WriteFile(r.jsonFile, text.Bytes(), 0o666))
}
