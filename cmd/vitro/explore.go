package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/explore"
)

func exploreCommand() *cobra.Command {
	var program programFlags
	var heap string
	config := explore.Config{Timeout: 10 * time.Second}
	cmd := &cobra.Command{
		Use:   "explore [flags] [PROGRAM]",
		Short: "Show source, IL, IR and machine code side by side, as a local web page",
		Args:  cobra.MaximumNArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			if heap != "" {
				if len(args) > 0 {
					return errors.New("--heap shows a snapshot alone; leave the program out")
				}
				config.Heap, err = explore.ReadSnapshot(heap)
				if err != nil {
					return err
				}
				return servePage(cmd, config)
			}
			if program.config.JIT.Interprets() {
				return engine.ErrInterpreted
			}
			defer program.removeScratch()
			if len(args) > 0 {
				config.Program, err = program.explored(cmd.Context(), args[0])
				if err != nil {
					return err
				}
			}
			config.Framework, err = sdk.FindFramework(program.framework)
			if err != nil {
				return err
			}
			config.Vitro, err = os.Executable()
			if err != nil {
				return err
			}
			config.Drafts, err = explore.DefaultDrafts()
			if err != nil {
				return err
			}
			return servePage(cmd, config)
		}),
	}
	program.addFramework(cmd)
	program.addBuilding(cmd, preferRelease)
	cmd.Flags().StringVar(&heap, "heap", "", "draw the heap snapshot in this pprof `FILE`, in place of a program")
	cmd.Flags().Uint16Var(&config.Port, "port", 0, "listen on this `PORT` of 127.0.0.1, and not on any that is free")
	cmd.Flags().Var((*timeoutFlag)(&config.Timeout), "timeout", "stop a run after this long (default 10s)")
	return cmd
}

func servePage(cmd *cobra.Command, config explore.Config) error {
	server, err := explore.Listen(config)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	cmd.PrintErrln("vitro: open this address in a browser; Ctrl+C ends it")
	fmt.Println(server.URL())
	return server.Serve(ctx)
}

// explored returns the absolute path of the file that the page shows. The page itself compiles C# that needs no MSBuild.
func (p *programFlags) explored(ctx context.Context, path string) (string, error) {
	if csc.IsSource(path) && p.building.Configuration == "" && p.building.Properties == nil {
		if _, err := csc.FileProgram(path); !errors.Is(err, csc.ErrNeedsMSBuild) {
			absolute, err := filepath.Abs(path)
			return absolute, cmp.Or(sdk.CheckFile(path), err)
		}
	}
	found, err := p.resolve(ctx, path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(found.path)
}
