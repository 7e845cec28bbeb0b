package container

import (
	"path"
	"slices"
	"strings"
)

// A group is the directory of a control group. Its paths are those of an fs.FS, and are empty if there is no group.
type group struct {
	dir, mount string
	isUnified  bool
}

func (g group) file(name string) string {
	if g.dir == "" {
		return ""
	}
	return path.Join(g.dir, name)
}

func (g group) andParents(yield func(group) bool) {
	for yield(g) && len(g.dir) > len(g.mount) {
		g.dir = path.Dir(g.dir)
	}
}

// findGroup takes the texts of /proc/self/mountinfo and /proc/self/cgroup. Where both versions are mounted, a
// controller belongs to the first if that lists it.
func findGroup(mounts, groups, controller string) group {
	if name, ok := groupName(groups, controller); ok {
		return locate(mounts, name, "cgroup", controller)
	}
	if name, ok := groupName(groups, ""); ok {
		return locate(mounts, name, "cgroup2", "")
	}
	return group{}
}

// groupName reads lines such as "4:cpu,cpuacct:/docker/1f". That of version 2 lists no controller.
func groupName(groups, controller string) (string, bool) {
	for line := range strings.Lines(groups) {
		parts := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		if len(parts) == 3 && slices.Contains(strings.Split(parts[1], ","), controller) {
			return parts[2], true
		}
	}
	return "", false
}

// locate reads lines such as "40 36 0:36 /docker/1f /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory".
// A mount may show only a part of the hierarchy, from the root that it names. A later mount hides an earlier one.
func locate(mounts, name, fileSystem, controller string) (found group) {
	for line := range strings.Lines(mounts) {
		before, after, _ := strings.Cut(line, " - ")
		if !strings.HasPrefix(after, fileSystem+" ") {
			continue
		}
		place := strings.Fields(before)
		kind := strings.Fields(after)
		if len(place) < 5 || controller != "" && !slices.Contains(strings.Split(kind[len(kind)-1], ","), controller) {
			continue
		}
		root := unescape(place[3])
		mount := strings.TrimPrefix(unescape(place[4]), "/")
		below, isInside := strings.CutPrefix(name+"/", strings.TrimSuffix(root, "/")+"/")
		if isInside || found.dir == "" {
			found = group{dir: path.Join(mount, path.Clean("/"+below)), mount: mount, isUnified: controller == ""}
		}
	}
	return found
}

var escapes = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

func unescape(field string) string { return escapes.Replace(field) }
