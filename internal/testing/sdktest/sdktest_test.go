package sdktest_test

import (
	"os/exec"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

func TestProgramRunsWithItsReferences(t *testing.T) {
	library := sdktest.Library(t, "Answers", `public static class Answers { public static int Get() => 42; }`)
	const source = `System.IO.Stream s = System.Console.OpenStandardOutput(); s.WriteByte((byte)Answers.Get());`
	program := sdktest.Program(t, "Asks", source, library)
	command := exec.Command(sdktest.SDK(t).Dotnet(), program)
	command.Env = []string{"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
	output, err := command.CombinedOutput()
	if err != nil || string(output) != "*" {
		t.Fatalf("got %q, %v; want %q", output, err, "*")
	}
}
