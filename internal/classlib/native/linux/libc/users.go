package libc

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

type passwd struct {
	name, password       mem.Addr
	uid, gid             uint32
	details, home, shell mem.Addr
}

type group struct {
	name, password mem.Addr
	gid            uint32
	members        mem.Addr
}

// A database is a file of lines with fields. A confined runtime finds nothing in it.
type database struct {
	path    string
	columns int
	// store fills a structure with the fields of a line.
	store func(to mem.Addr, fields []string, texts *room)
}

// A room is the caller's buffer for what an entry points to.
type room struct {
	next, end mem.Addr
	isFull    bool
}

// take returns zero if nothing is left.
func (r *room) take(size mem.Size) mem.Addr {
	start := mem.AlignUp(r.next, mem.WordSize)
	r.isFull = r.isFull || start.After(size) > r.end
	if r.isFull {
		return 0
	}
	r.next = start.After(size)
	return start
}

func (r *room) text(text string) mem.Addr {
	start := r.take(mem.Len(text) + 1)
	if start != 0 {
		put(start, text)
	}
	return start
}

func idOf(field string) uint32 {
	id, _ := strconv.ParseUint(field, 10, 32) // A damaged line has the id 0.
	return uint32(id)
}

func storeUser(to mem.Addr, f []string, r *room) {
	mem.Store(to, passwd{r.text(f[0]), r.text(f[1]), idOf(f[2]), idOf(f[3]), r.text(f[4]), r.text(f[5]), r.text(f[6])})
}

func storeGroup(to mem.Addr, f []string, r *room) {
	var names []mem.Addr
	for name := range strings.FieldsFuncSeq(f[3], func(r rune) bool { return r == ',' }) {
		names = append(names, r.text(name))
	}
	members := r.take(mem.Words(len(names) + 1))
	if members != 0 {
		copy(mem.Slice[mem.Addr](members, len(names)+1), append(names, 0))
	}
	mem.Store(to, group{r.text(f[0]), r.text(f[1]), idOf(f[2]), members})
}

// The columns to search by.
const byName, byID = 0, 2

// find looks for the line that has the first argument in a column, and returns its fields or nil.
func (d database) find(c call, column int) []string {
	wanted := fmt.Sprint(c.mode(0))
	if column == byName {
		wanted = c.text(0)
	}
	for _, fields := range d.lines(c) {
		if fields[column] == wanted {
			return fields
		}
	}
	return nil
}

func (d database) lines(c call) (all [][]string) {
	if c.process.IsConfined() {
		return nil
	}
	content, _ := os.ReadFile(d.path) // Without the file there are no entries.
	for line := range strings.Lines(string(content)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(fields) == d.columns {
			all = append(all, fields)
		}
	}
	return all
}

// listGroups gives the group that it is told of, and the others that have a user as a member.
func (d database) listGroups(c call) int {
	ids := []uint32{c.mode(1)}
	for _, fields := range d.lines(c) {
		if id := idOf(fields[byID]); id != ids[0] && slices.Contains(strings.Split(fields[3], ","), c.text(0)) {
			ids = append(ids, id)
		}
	}
	count := at[int32](c, 3)
	copied := copy(mem.Slice[uint32](c.pointer(2), max(int(*count), 0)), ids)
	*count = int32(len(ids))
	if copied < len(ids) {
		return -1
	}
	return copied
}

func (d database) lookUp(column int) function {
	return func(c call) int {
		const entrySize, size = 64, 64 << 10
		fields := d.find(c, column)
		if fields == nil {
			return 0
		}
		entry := c.slot(d.path, size)
		r := room{next: entry + entrySize, end: entry + size}
		d.store(entry, fields, &r)
		if r.isFull {
			return c.null(unix.ERANGE)
		}
		return int(entry)
	}
}

// lookUpInto is lookUp with the caller's memory.
func (d database) lookUpInto(column int) function {
	return func(c call) int {
		c.pointer(4).StoreAddr(0)
		if fields := d.find(c, column); fields != nil {
			r := room{next: c.pointer(2), end: c.pointer(2) + c.pointer(3)}
			d.store(c.pointer(1), fields, &r)
			if r.isFull {
				return int(unix.ERANGE)
			}
			c.pointer(4).StoreAddr(c.pointer(1))
		}
		return 0
	}
}

func userFunctions() table {
	users := database{"/etc/passwd", 7, storeUser}
	groups := database{"/etc/group", 4, storeGroup}
	return table{
		"getpwuid":     users.lookUp(byID),
		"getpwnam":     users.lookUp(byName),
		"getpwuid_r":   users.lookUpInto(byID),
		"getpwnam_r":   users.lookUpInto(byName),
		"getgrgid":     groups.lookUp(byID),
		"getgrnam":     groups.lookUp(byName),
		"getgrgid_r":   groups.lookUpInto(byID),
		"getgrnam_r":   groups.lookUpInto(byName),
		"getgrouplist": groups.listGroups,
		"getlogin": func(c call) int {
			text, _ := os.ReadFile("/proc/self/loginuid") // Without it nobody is logged in.
			id, err := strconv.ParseUint(string(text), 10, 32)
			c.args.Integers = []mem.Word{mem.Word(id)}
			if fields := users.find(c, byID); fields != nil && err == nil {
				return c.constant(fields[byName])
			}
			return c.null(unix.ENXIO)
		},
	}
}
