package platform_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/vitro/vitro/internal/classlib/platform"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// confinedFiles has a writable mount at /home/work, with a read-only one inside it, and a file in memory.
func confinedFiles(t *testing.T) *platform.FileSystem {
	work := t.TempDir()
	fixed := filepath.Join(work, "fixed")
	check(t, os.Mkdir(fixed, 0o777))
	check(t, os.Symlink("fixed", filepath.Join(work, "link")))
	check(t, os.Symlink(t.TempDir(), filepath.Join(work, "out")))
	mount := func(at, folder string, isWritable bool) platform.Mount {
		root, err := os.OpenRoot(folder)
		check(t, err)
		return platform.Mount{At: at, Root: root, IsWritable: isWritable}
	}
	grants := &platform.Grants{Mounts: []platform.Mount{mount("/home/work", work, true), mount("/fixed", fixed, false)}}
	check(t, grants.ProtectNested())
	t.Cleanup(func() { check(t, grants.Close()) })
	content := func() []byte { return []byte("notes") }
	inMemory := platform.NewFolder("/app", map[string]platform.File{"/app/notes": {Size: 5, Content: content}})
	return platform.NewProcess(nil, inMemory, grants).Files
}

func TestOpenKeepsToTheGrants(t *testing.T) {
	const read, create = syscall.O_RDONLY, syscall.O_WRONLY | syscall.O_CREAT
	files := confinedFiles(t)
	for _, c := range []struct {
		path  string
		flags int
		want  error
	}{
		{"relative", create, nil},
		{"/app/notes", read, nil},
		{"/app/notes", create, syscall.EROFS},
		{"/fixed/new", create, syscall.EROFS},
		{"/home/work/link/new", create, syscall.EROFS},
		{"/home/work/out/new", create, syscall.EACCES},
		{"/home", read, syscall.EISDIR},
		{t.TempDir(), read, syscall.ENOENT},
	} {
		fd, err := files.Open(c.path, c.flags, 0o600)
		if !errors.Is(err, c.want) {
			t.Errorf("opening %s with flags %#x gave %v, want %v", c.path, c.flags, err, c.want)
		}
		if err == nil {
			check(t, syscall.Close(fd))
		}
	}
}

func TestFoldersOnTheWayToMountsAreListed(t *testing.T) {
	files := confinedFiles(t)
	for folder, want := range map[string][]string{"/": {"fixed", "home"}, "/home": {"work"}, "/app": {"notes"}, "/other": nil} {
		if names := files.List(folder); !slices.Equal(names, want) {
			t.Errorf("%s holds %q, want %q", folder, names, want)
		}
	}
}
