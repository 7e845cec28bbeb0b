package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/dotnet/standin"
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

var cacheSubfolders = []string{codecache.Subfolder, csc.Subfolder, project.Subfolder, app.Subfolder, standin.Subfolder}

// cleanCache deletes only vitro's own subfolders, since VITRO_CACHE may name a folder that holds more.
func cleanCache(dir string) (string, error) {
	size := cacheSize(dir)
	var err error
	for _, subfolder := range cacheSubfolders {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, subfolder)))
	}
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
	for _, subfolder := range cacheSubfolders {
		_ = filepath.Walk(filepath.Join(dir, subfolder), func(_ string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				size += float64(info.Size()) / 1e6
			}
			return nil
		})
	}
	return size
}

// openCache returns a subfolder of the cache, after making sure that no other user can write to it.
func openCache(subfolder string) (string, error) {
	dir, err := sdk.CacheDir()
	if err != nil {
		return "", err
	}
	if err := codecache.MakePrivate(dir); err != nil {
		return "", err
	}
	dir = filepath.Join(dir, subfolder)
	return dir, codecache.MakePrivate(dir)
}

// writableFolder returns a subfolder of the cache or, if that cannot be used, of the scratch folder.
func (p *programFlags) writableFolder(subfolder string) (string, error) {
	dir, err := openCache(subfolder)
	if err == nil && syscall.Access(dir, linux.CanWrite) == nil {
		return dir, nil
	}
	return p.scratchFolder(subfolder)
}

// scratchFolder returns a folder that lasts until removeScratch.
func (p *programFlags) scratchFolder(name string) (_ string, err error) {
	if p.scratch == "" {
		p.scratch, err = os.MkdirTemp("", "vitro-")
	}
	if err != nil {
		const cure = "set VITRO_CACHE to a folder that can"
		return "", fmt.Errorf("neither the cache nor the temporary folder can be written: %w; %s", err, cure)
	}
	dir := filepath.Join(p.scratch, name)
	return dir, os.MkdirAll(dir, 0o700)
}

func (p *programFlags) removeScratch() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch)
	}
}
