package recorded_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/recorded"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// A shell stands in for the runtime.
func TestCheckNoticesEachDifference(t *testing.T) {
	dir := sdktest.Folder(t, map[string]string{
		"p.cs":  "// args: \"a b\"\n// exit: 143\n// stderr: leaving\n",
		"p.in":  "typed\n",
		"p.out": "typed\na b\n",
	})
	p, err := recorded.Load(filepath.Join(dir, "p.cs"))
	if err != nil {
		t.Fatal(err)
	}
	for script, complaint := range map[string]string{
		`cat; echo "$0"; echo leaving >&2; kill $$`: "",
		`cat; echo "$0"; echo leaving >&2`:          "exit status 0",
		`cat; echo "$0"; kill $$`:                   `expects "leaving"`,
		`cat; echo leaving >&2; kill $$`:            "the output differs",
	} {
		result, err := p.Run(t.Context(), "sh", "-c", script)
		if err != nil {
			t.Fatal(err)
		}
		err = p.Check(result)
		if (err == nil) != (complaint == "") || err != nil && !strings.Contains(err.Error(), complaint) {
			t.Errorf("%s: got %v, want %q", script, err, complaint)
		}
	}
}
