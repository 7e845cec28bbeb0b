package selfimage_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
)

func TestBuildIDIsTheLinkers(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", "tool", "buildid", self).Output()
	want := strings.TrimSpace(string(output))
	if err != nil || want == "" {
		t.Fatalf("go tool buildid printed %q: %v", output, err)
	}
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
