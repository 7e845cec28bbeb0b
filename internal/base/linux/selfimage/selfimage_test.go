package selfimage_test

import (
	"debug/elf"
	"os"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
)

func TestBuildIDIsTheLinkers(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.Open(self)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // It is only read.
	note, err := file.Section(".note.go.buildid").Data()
	const headerSize = 16
	if err != nil || len(note) <= headerSize {
		t.Fatalf("the note is %q: %v", note, err)
	}
	want := strings.TrimRight(string(note[headerSize:]), "\x00")
	if got := selfimage.BuildID(); !strings.Contains(got, want) {
		t.Errorf("got %q, want it to hold %q", got, want)
	}
}

func TestPlainProgramIsWholeAndCarriesNothing(t *testing.T) {
	if selfimage.Payload() != nil {
		t.Error("it has a payload")
	}
	if selfimage.Lacks("a constant") {
		t.Error("it lacks a constant")
	}
}
