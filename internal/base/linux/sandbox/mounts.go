package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// A tree is a copy of the mounts at a path, which is attached nowhere yet.
type tree struct {
	path string
	fd   int
}

// changeRoot leaves the process only the files that it may use, and some folders that it may only see.
func changeRoot(policy Policy, visible []string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("%w: mounting: %w", errNoNamespaces, err)
	}
	isWritable := mountsOf(policy, visible)
	var trees []tree
	for _, path := range slices.Sorted(maps.Keys(isWritable)) {
		fd, err := copyTree(policy, path, isWritable[path])
		if errors.Is(err, unix.ENOSYS) {
			return fmt.Errorf("%w: mounting: %w", errNoNamespaces, err)
		} else if err != nil {
			return fmt.Errorf("mounting %s: %w", path, err)
		}
		trees = append(trees, tree{path, fd})
	}
	_, hasRoot := isWritable["/"]
	var err error
	if hasRoot {
		err = pivot(trees[0].fd)
		trees = trees[1:]
	} else {
		err = pivotToEmpty()
	}
	if err != nil {
		return fmt.Errorf("%w: changing the root: %w", errNoNamespaces, err)
	}
	for _, t := range trees {
		if err := t.attach(); err != nil {
			return fmt.Errorf("mounting %s: %w", t.path, err)
		}
	}
	if !hasRoot {
		err = unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	}
	return cmp.Or(err, unix.Sethostname([]byte("localhost")))
}

// mountsOf says which paths to mount, and whether as writable.
func mountsOf(policy Policy, visible []string) map[string]bool {
	isWritable := map[string]bool{}
	for _, path := range slices.Concat(visible, policy.Readable, policy.System) {
		isWritable[path] = false
	}
	nestings := policy.nestings()
	for _, n := range nestings {
		isWritable[n.inner] = false
	}
	// A mount cannot be renamed, and so nothing can take the place of what lies inside.
	for _, n := range nestings {
		for between := filepath.Dir(n.inner); between != n.outer; between = filepath.Dir(between) {
			isProtected := slices.ContainsFunc(nestings, func(other nesting) bool { return IsInside(between, other.inner) })
			isWritable[between] = !isProtected
		}
	}
	for _, path := range policy.Writable {
		isWritable[path] = true
	}
	return isWritable
}

func copyTree(policy Policy, path string, isWritable bool) (int, error) {
	source, err := policy.open(path)
	if err != nil {
		return -1, err
	}
	defer unix.Close(source) //nolint:errcheck // It only names the path.
	fd, err := unix.OpenTree(source, "", unix.AT_EMPTY_PATH|unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return -1, err
	}
	attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV}
	if !isWritable {
		attributes.Attr_set |= unix.MOUNT_ATTR_RDONLY
	}
	return fd, unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attributes)
}

func pivotToEmpty() error {
	system, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return err
	}
	if err := unix.FsconfigCreate(system); err != nil {
		return err
	}
	root, err := unix.Fsmount(system, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
	if err != nil {
		return err
	}
	return pivot(root)
}

// pivot puts the old root on top of the new one, and takes it away from there, as pivot_root(2) describes.
func pivot(root int) error {
	if err := unix.MoveMount(root, "", unix.AT_FDCWD, "/", unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
		return err
	}
	if err := unix.Fchdir(root); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return err
	}
	return unix.Chdir("/")
}

func (t tree) attach() error {
	if _, err := os.Stat(t.path); err != nil {
		if err := t.makePlace(); err != nil {
			return err
		}
	}
	return unix.MoveMount(t.fd, "", unix.AT_FDCWD, t.path, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
}

func (t tree) makePlace() error {
	if isFolder(t.fd) {
		return os.MkdirAll(t.path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(t.path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(t.path, nil, 0o444)
}

func isFolder(fd int) bool {
	var info unix.Stat_t
	return unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}
