package elfcopy_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/tools/elfcopy"
)

const (
	line     = "Each line of this table is sixty-four bytes long, with its end.\n"
	lines    = line + line + line + line + line + line + line + line
	page     = lines + lines + lines + lines + lines + lines + lines + lines
	pages    = page + page + page + page + page + page + page + page
	pageSize = len(page)
)

// These stand for embedded files. The table is large enough to hold a whole page of any size.
var (
	table = pages + pages + pages + pages + pages
	kept  = "kept"
)

// TestMain is also the program that is copied.
func TestMain(m *testing.M) {
	if selfimage.Payload() == nil {
		os.Exit(m.Run())
	}
	runtime.GC()
	_, file, _, _ := runtime.Caller(0)
	fmt.Printf("%s %s ", selfimage.Payload(), filepath.Base(file))
	fmt.Printf("%v %v %q", selfimage.Lacks(table), selfimage.Lacks(kept), selfimage.BuildID())
}

// runCopy returns what a copy prints.
func runCopy(t *testing.T, prefix []byte, payload string) string {
	path := filepath.Join(t.TempDir(), "copy")
	if err := os.WriteFile(path, append(prefix, payload...), 0o700); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestCopyRuns(t *testing.T) {
	const payload = "payload"
	image, err := elfcopy.ReadSelf()
	if err != nil {
		t.Fatal(err)
	}
	whole := image.Prefix(len(payload))
	want := `payload elfcopy_test.go false false ""`
	if got := runCopy(t, whole, payload); got != want {
		t.Errorf("the whole copy printed %s, want %s", got, want)
	}

	image.Omit(table)
	smaller := image.Prefix(len(payload))
	want = `payload elfcopy_test.go true false ""`
	if got := runCopy(t, smaller, payload); got != want {
		t.Errorf("the copy without the table printed %s, want %s", got, want)
	}
	if saved := len(whole) - len(smaller); saved < pageSize || saved > len(table) {
		t.Errorf("leaving out %d bytes saved %d", len(table), saved)
	}
}
