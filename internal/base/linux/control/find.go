package control

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A socket is one that listens under a name of ours. Anyone can choose such a name, so it only claims to be a process's.
type socket struct{ name, inode string }

// Processes returns the ids of this user's processes that offer a service, in ascending order. It connects to none of them.
func Processes() ([]int, error) {
	claimed, err := listeners()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(claimed)), func(process int) bool {
		_, err := socketOf(process, claimed[process])
		return err != nil
	}), nil
}

// listeners returns the sockets by the id in their names.
func listeners() (map[int][]socket, error) {
	const flagsColumn, inodeColumn, nameColumn = 3, 6, 7
	const listening = "00010000"
	text, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return nil, fmt.Errorf("processes cannot be found: %w", err)
	}
	found := map[int][]socket{}
	for line := range strings.Lines(string(text)) {
		columns := strings.Fields(line)
		if len(columns) != nameColumn+1 || columns[flagsColumn] != listening {
			continue
		}
		rest, isOurs := strings.CutPrefix(columns[nameColumn], namePrefix)
		id, _, _ := strings.Cut(rest, "/")
		if process, err := strconv.Atoi(id); isOurs && err == nil {
			found[process] = append(found[process], socket{name: columns[nameColumn], inode: columns[inodeColumn]})
		}
	}
	return found, nil
}

// socketOf picks the socket that a process of this user really has, among those that claim to be its.
func socketOf(process int, claimed []socket) (socket, error) {
	user, err := userOf(process)
	switch {
	case err != nil:
		return socket{}, err
	case !isOwnUser(user):
		return socket{}, fmt.Errorf("process %d %w", process, ErrOtherUser)
	}
	for _, s := range claimed {
		if mayHold(process, s) {
			return s, nil
		}
	}
	return socket{}, fmt.Errorf("process %d %w", process, ErrNotListening)
}

// userOf returns a process's effective user.
func userOf(process int) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("process %d %w", process, ErrNoProcess)
	}
	if err != nil {
		return 0, err
	}
	_, users, _ := strings.Cut(string(status), "\nUid:")
	var started, effective int
	_, err = fmt.Sscan(users, &started, &effective)
	return effective, err
}

// mayHold is true too of a process that hides its descriptors, as one with capabilities does. Dial finds out about that one.
func mayHold(process int, s socket) bool {
	folder := fmt.Sprintf("/proc/%d/fd/", process)
	descriptors, err := os.ReadDir(folder)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	return slices.ContainsFunc(descriptors, func(descriptor fs.DirEntry) bool {
		target, err := os.Readlink(folder + descriptor.Name())
		return target == "socket:["+s.inode+"]" || errors.Is(err, fs.ErrPermission)
	})
}
