package sdk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// CheckFile says why path cannot be a program, as far as that can be told without reading it.
func CheckFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: no such file", path)
	case err != nil:
		return FileError(path, err)
	case info.IsDir():
		return fmt.Errorf("%s: a folder, not a program; name the .dll or .cs file in it", path)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: not a regular file; save the program to one first", path)
	case info.Size() == 0:
		return fmt.Errorf("%s: the file is empty", path)
	}
	return nil
}

// FileError words a failed operation on a file as "PATH: cause", without the name of the system call.
func FileError(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
