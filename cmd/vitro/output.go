package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// refuseProgram keeps a command from writing its output over its input.
func refuseProgram(output, program string) error {
	old, oldErr := os.Stat(output)
	source, sourceErr := os.Stat(program)
	if oldErr == nil && sourceErr == nil && os.SameFile(old, source) {
		return fmt.Errorf("%s: it is the program itself; name another file to write", output)
	}
	return nil
}

// prepareOutputs checks that files can be written, so that a wrong path does not cost a run. It makes their paths
// absolute, since the program may change the working folder. An empty path stands for no file.
func prepareOutputs(program string, paths ...*string) error {
	for _, path := range paths {
		if *path == "" {
			continue
		}
		if err := refuseProgram(*path, program); err != nil {
			return err
		}
		if err := checkWritable(*path); err != nil {
			return sdk.FileError(*path, err)
		}
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return err
		}
		*path = absolute
	}
	return nil
}

func checkWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return syscall.Access(filepath.Dir(path), linux.CanWrite)
	case info.IsDir():
		return syscall.EISDIR
	}
	return syscall.Access(path, linux.CanWrite)
}
