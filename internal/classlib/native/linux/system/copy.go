package system

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/linux"
)

// copyFile copies content, times and permissions. The length is only what the file claimed to have, as those in /proc do not.
func (f *files) copyFile(c call, source, destination Descriptor, length int64) int32 {
	return f.descriptors.changeFile(c, destination, func(to int) error {
		if err := f.copyContent(c, source, destination, length); err != nil {
			return err
		}
		return copyAttributes(f.descriptors.Number(source), to)
	})
}

// copyContent lets the file system share or copy what it can, a piece at a time so that it ends with the runtime.
func (f *files) copyContent(c call, from, to Descriptor, length int64) error {
	const piece = 16 << 20
	copied := int64(0)
	for copied < length && !c.Thread.Runtime.IsEnded() {
		n, err := f.descriptors.CopyRange(from, nil, to, nil, int(min(length-copied, piece)), 0)
		if errors.Is(err, unix.EDQUOT) {
			return err
		}
		if err != nil || n == 0 {
			break // Reading and writing finds out whether that is a failure.
		}
		copied += int64(n)
	}
	if length > 0 && copied == length {
		return nil
	}
	chunk := make([]byte, 128<<10)
	for !c.Thread.Runtime.IsEnded() {
		n, err := unix.Read(f.descriptors.Number(from), chunk)
		if n <= 0 {
			return err
		}
		if err := f.writeAll(to, chunk[:n]); err != nil {
			return err
		}
	}
	return nil
}

func (f *files) writeAll(to Descriptor, data []byte) error {
	write := func() (int, error) { return unix.Write(f.descriptors.Number(to), data) }
	for len(data) > 0 {
		n, err := f.descriptors.writing(to, atPosition, int64(len(data)), write)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		data = data[max(n, 0):]
	}
	return nil
}

// copyAttributes goes on where they cannot be set, as on a file of another user or a file system that has none.
func copyAttributes(from, to int) error {
	var s unix.Stat_t
	if err := unix.Fstat(from, &s); err != nil {
		return err
	}
	if err := linux.SetOpenFileTimes(to, &[2]unix.Timespec{s.Atim, s.Mtim}); err != nil && !errors.Is(err, unix.EPERM) {
		return err
	}
	if err := unix.Fchmod(to, s.Mode&0o777); err != nil && !errors.Is(err, unix.EPERM) {
		return err
	}
	return nil
}
