package nativelibrary

import (
	"path"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// searchFlags is a DllImportSearchPath. The flags other than this one name folders of Windows.
type searchFlags uint32

const assemblyDirectory searchFlags = 2

// searchPaths is what a program has said about where to look, if anything.
type searchPaths struct {
	isGiven bool
	flags   searchFlags
}

func (p searchPaths) includesAssemblyFolder() bool {
	return !p.isGiven || p.flags&assemblyDirectory != 0
}
func (p searchPaths) includesSystem() bool { return !p.isGiven || p.flags != assemblyDirectory }

// searchPathsOf reads the DefaultDllImportSearchPathsAttribute of the first owner that has one.
func searchPathsOf(a *types.Assembly, owners ...metadata.Token) searchPaths {
	for _, owner := range owners {
		attribute, ok := a.Module().FindAttribute(owner, "System.Runtime.InteropServices", "DefaultDllImportSearchPathsAttribute")
		if ok {
			r := metadata.NewBlobReader(attribute.Value)
			r.Uint16()
			return searchPaths{true, searchFlags(r.Uint32())}
		}
	}
	return searchPaths{}
}

// fileNames lists what a library's file may be called, likeliest first.
func fileNames(name string) (all []string) {
	const prefix, suffix = "lib", ".so"
	stems := []string{name + suffix, name}
	if _, version, hasSuffix := strings.Cut(name, suffix); hasSuffix && (version == "" || version[0] == '.') {
		slices.Reverse(stems)
	}
	for _, stem := range stems {
		all = append(all, stem)
		if !strings.Contains(name, "/") {
			all = append(all, prefix+stem)
		}
	}
	return all
}

// candidates lists the paths at which a library is looked for. Those without a folder are left to the system.
func (c call) candidates(name string, requester *types.Assembly, paths searchPaths) (all []string) {
	if path.IsAbs(name) {
		return []string{name}
	}
	folders := c.finder.Folders()
	if own := requester.ShownPath(); path.IsAbs(own) && paths.includesAssemblyFolder() {
		folders = append(slices.Clip(folders), path.Dir(own))
	}
	for _, file := range fileNames(name) {
		for _, folder := range folders {
			if candidate := path.Join(folder, file); !slices.Contains(all, candidate) {
				all = append(all, candidate)
			}
		}
		if paths.includesSystem() {
			all = append(all, file)
		}
	}
	return all
}

// A search looks for one library, and remembers why each attempt has failed.
type search struct {
	thread    *vm.Thread
	libraries Libraries
	name      string
	failures  []string
}

func (c call) newSearch(name string) *search {
	return &search{thread: c.thread, libraries: c.libraries, name: name}
}

// among returns the first library that opens, or zero.
func (s *search) among(candidates []string) platform.Handle {
	if s.name == "" {
		return 0
	}
	for _, candidate := range candidates {
		library, err := s.libraries.Open(s.thread, candidate)
		if err == nil {
			return library
		}
		if !slices.Contains(s.failures, err.Error()+"\n") {
			s.failures = append(s.failures, err.Error()+"\n")
		}
	}
	return s.libraries.OpenByAlias(s.thread, s.name)
}

// result returns a library that was found. For none it throws, or else returns zero.
func (s *search) result(library platform.Handle, throws bool) platform.Handle {
	if library != 0 || !throws {
		return library
	}
	if err := s.libraries.Obstacle(s.thread); err != nil {
		panic(vm.Failf(contract.DllNotFoundException, "Unable to load shared library '%s': %v.", s.name, err))
	}
	const message = "Unable to load shared library '%s' or one of its dependencies. In order to help diagnose loading problems, " +
		"consider using a tool like strace. If you're using glibc, consider setting the LD_DEBUG environment variable: \n%s"
	panic(vm.Failf(contract.DllNotFoundException, message, s.name, strings.Join(s.failures, "")))
}
