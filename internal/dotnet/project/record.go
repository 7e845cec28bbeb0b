package project

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// A record holds the outputs of a successful build, and the state that its inputs were in.
type record struct {
	Outputs Outputs
	Inputs  inputs
	// Stamps has an entry for each of the inputs' files and folders that exists.
	Stamps stamps
	// Environment is a digest of the variables that the build may have read.
	Environment [sha256.Size]byte
	// Finished is when the build ended, in nanoseconds since 1970.
	Finished int64
}

// A stamp differs whenever a file's content may. That of a folder is always the same.
type stamp struct {
	Size int64
	// Modified can be set at will, and Changed cannot. Both are in nanoseconds since 1970.
	Modified, Changed int64
}

type stamps map[string]stamp

// freshness is how a record compares with the present.
type freshness int

const (
	upToDate freshness = iota
	stale
	// backdated is stale in a way that MSBuild would miss: a file has changed, yet is dated before the last build's end.
	backdated
)

func newRecord(outputs Outputs, in inputs, began time.Time) *record {
	r := &record{Outputs: outputs, Inputs: in, Stamps: in.stamps(), Environment: in.environment(), Finished: time.Now().UnixNano()}
	// The build may have missed what happened while it ran. Such files get stamps that will never match.
	for path, s := range r.Stamps {
		if s.Changed >= began.UnixNano() && !in.isOutput(path) {
			r.Stamps[path] = stamp{Size: -1}
		}
	}
	for _, path := range in.Required {
		if _, err := os.Stat(path); err != nil {
			r.Stamps[path] = stamp{Size: -1}
		}
	}
	return r
}

// isOutput reports whether a build writes a file. Restoring packages writes the two that are named here.
func (in inputs) isOutput(path string) bool {
	name := filepath.Base(path)
	return isUnder(path, in.OutputDirs...) || name == "packages.lock.json" || name == "NuGet.Config"
}

// check takes nil for no record.
func (r *record) check() freshness {
	if r == nil {
		return stale
	}
	result := upToDate
	now := r.Inputs.stamps()
	if r.Inputs.IsUnpredictable || len(now) != len(r.Stamps) || r.Inputs.environment() != r.Environment {
		result = stale
	}
	for path, current := range now {
		old, existed := r.Stamps[path]
		switch {
		case existed && current == old:
		case existed && current.Modified <= r.Finished && !r.Inputs.isOutput(path):
			return backdated
		default:
			result = stale
		}
	}
	return result
}

func (in inputs) environment() [sha256.Size]byte {
	var relevant []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		_, isRead := slices.BinarySearch(in.Variables, name)
		if isRead || strings.HasPrefix(name, "NUGET_") || strings.HasPrefix(name, "MSBUILD") {
			relevant = append(relevant, variable)
		}
	}
	slices.Sort(relevant)
	return sha256.Sum256([]byte(strings.Join(relevant, "\x00")))
}

// stamps looks at every input.
func (in inputs) stamps() stamps {
	all := make(stamps, len(in.Paths))
	for _, path := range in.Paths {
		all.add(path)
	}
	for _, g := range in.Globs {
		w := walker{glob: g, outputDirs: in.OutputDirs, found: all, followed: set{}}
		w.walk(g.Dir)
	}
	return all
}

func (all stamps) add(path string) {
	var info syscall.Stat_t
	switch err := syscall.Stat(path, &info); {
	case err != nil:
	case info.Mode&syscall.S_IFMT == syscall.S_IFREG:
		modified, changed := linux.FileTimes(&info)
		all[path] = stamp{Size: info.Size, Modified: modified.UnixNano(), Changed: changed.UnixNano()}
	default:
		all[path] = stamp{}
	}
}

// A walker finds the files of a glob.
type walker struct {
	glob       glob
	outputDirs []string
	found      stamps
	// followed has the targets of the links to folders that it has entered, so that it goes round no cycle.
	followed set
}

func (w walker) walk(dir string) {
	entries, _ := os.ReadDir(dir) // What cannot be read is no input.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case w.glob.IsDeep && w.isFolder(path, entry):
			isSkipped := dir == w.glob.Dir && matches(entry.Name(), w.glob.Skipped...)
			if !isSkipped && !slices.Contains(w.outputDirs, path) {
				w.walk(path)
			}
		case matches(entry.Name(), w.glob.Pattern):
			w.found.add(path)
		}
	}
}

// isFolder also accepts a link to one, the first time that it meets the target.
func (w walker) isFolder(path string, entry os.DirEntry) bool {
	if entry.Type()&os.ModeSymlink == 0 {
		return entry.IsDir()
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil || w.followed[target] {
		return false
	}
	w.followed[target] = true
	info, err := os.Stat(target)
	return err == nil && info.IsDir()
}

// matches ignores case, as MSBuild's wildcards do. It takes a pattern that Go cannot parse to match all.
func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, err := filepath.Match(strings.ToLower(pattern), strings.ToLower(name))
		return ok || err != nil || pattern == "*.*"
	})
}

// recordVersion changes with the meaning of a record.
const recordVersion = "1"

func (b Builder) recordPath(p Project) string {
	options := []string{recordVersion, string(targetsText), b.SDK.Dir, b.Configuration, fmt.Sprint(b.PrefersRelease), b.Framework}
	return b.pathFor(".record", p, append(options, b.Properties...)...)
}

// readRecord returns nil if there is none that can be read.
func readRecord(path string) *record {
	content, err := os.ReadFile(path)
	var r record
	if err != nil || json.Unmarshal(content, &r) != nil {
		return nil
	}
	return &r
}

func (r *record) write(path string) error {
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return sdk.ReplaceFile(path, content)
}
