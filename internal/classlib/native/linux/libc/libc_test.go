package libc

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
)

func TestDocsListTheFunctions(t *testing.T) {
	page, err := os.ReadFile("../../../../../docs/native.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n### Functions\n")
	section, _, _ = strings.Cut(section, "\n### ")
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| ([^|]+) \\| `([^`]+)` \\|$").FindAllStringSubmatch(section, -1) {
		for name := range strings.FieldsSeq(row[2]) {
			listed = append(listed, name)
			if strings.HasSuffix(row[1], "also with `f`") {
				listed = append(listed, name+"f")
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(names())), slices.Sorted(slices.Values(listed))); diff != "" {
		t.Errorf("-exported +listed:\n%s", diff)
	}
}

func names() []string {
	all := slices.Clone(streamNames[:])
	process := platform.NewProcess(nil, platform.Folder{}, nil)
	library := New(process, system.New(process), nil)
	for _, part := range []table{library.functions(), mathFunctions()} {
		for name := range part {
			all = append(all, name)
		}
	}
	return all
}

func TestLibraryNames(t *testing.T) {
	const served = `c libc libc.so libc.so.6 m libm libm.so.6 libdl.so.2 pthread librt.so.1 libutil
		/lib/x86_64-linux-gnu/libc.so.6 /usr/lib64/libm.so.6`
	for name := range strings.FieldsSeq(served) {
		if !Serves(name) {
			t.Errorf("%s is not served", name)
		}
	}
	for name := range strings.FieldsSeq("libcurl libc.dylib msvcrt libmagic.so.1 /opt/app/libc.so libc++.so.1") {
		if Serves(name) {
			t.Errorf("%s is served", name)
		}
	}
}
