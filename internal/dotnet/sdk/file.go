package sdk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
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
		return fmt.Errorf("%s: a folder, not a file", path)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: not a regular file; save the program to one first", path)
	case info.Size() == 0:
		return fmt.Errorf("%s: the file is empty", path)
	}
	return nil
}

// ToReadAtOnce opens a file without waiting for the writer of a FIFO.
const ToReadAtOnce = os.O_RDONLY | syscall.O_NONBLOCK

// ReadRegular reads a regular file of up to some size, and closes it.
func ReadRegular(file *os.File, mostBytes int64) ([]byte, error) {
	defer file.Close() //nolint:errcheck // It is only read.
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, syscall.EISDIR
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > mostBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MB", mostBytes>>20)
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, err
}

// FileError words a failed operation on a file as "PATH: cause", without the name of the system call.
func FileError(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// ReplaceFile writes a private file in such a way that no reader sees half of it.
func ReplaceFile(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "writing-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// BeginsWith reports whether a regular file can be read, and begins with some bytes.
func BeginsWith(path, magic string) bool {
	if CheckFile(path) != nil {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was only read.
	start := make([]byte, len(magic))
	_, err = file.ReadAt(start, 0)
	return err == nil && string(start) == magic
}

// RealPath returns an absolute path with no links in it.
func RealPath(path string) (string, error) {
	target, err := filepath.Abs(path)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil {
		return "", FileError(path, err)
	}
	return target, nil
}

// Link makes path a symbolic link to target. It replaces another link in one step, and leaves any other file alone.
func Link(target, path string) error {
	err := os.Symlink(target, path)
	old, notLink := os.Readlink(path)
	switch {
	case notLink != nil:
		return err
	case old == target:
		return nil
	}
	temporary := path + "." + rand.Text()
	if err := os.Symlink(target, temporary); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
