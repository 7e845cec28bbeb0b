package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

func cacheCommand() *cobra.Command {
	subcommand := func(name, short string, run func(dir string) (string, error)) *cobra.Command {
		return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: action(func(cmd *cobra.Command, _ []string) error {
			line, err := sdk.CacheDir()
			if err == nil {
				line, err = run(line)
			}
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
			}
			return err
		})}
	}
	cmd := &cobra.Command{Use: "cache", Short: "Show or empty the cache of compiled code", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(
		subcommand("dir", "Print the cache's folder", func(dir string) (string, error) { return dir, nil }),
		subcommand("clean", "Delete all that is in the cache", cleanCache),
	)
	return cmd
}

// cleanCache deletes only vitro's own subfolders, since VITRO_CACHE may name a folder that holds more.
func cleanCache(dir string) (string, error) {
	size := cacheSize(dir)
	err := errors.Join(os.RemoveAll(filepath.Join(dir, codecache.Subfolder)), os.RemoveAll(filepath.Join(dir, csc.Subfolder)))
	return fmt.Sprintf("Deleted %.1f MB from %s", size, dir), err
}

func describeCache(dir string) string {
	if _, err := codecache.OpenFolder(dir); err != nil {
		return fmt.Sprintf("%s, not used: %v", dir, err)
	}
	return fmt.Sprintf("%s, %.1f MB", dir, cacheSize(dir))
}

// cacheSize adds up the megabytes of the files that can be read.
func cacheSize(dir string) (size float64) {
	for _, subfolder := range []string{codecache.Subfolder, csc.Subfolder} {
		_ = filepath.Walk(filepath.Join(dir, subfolder), func(_ string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				size += float64(info.Size()) / 1e6
			}
			return nil
		})
	}
	return size
}
