package executable

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	kilobyte = line + line + line + line + line + line + line + line + line + line + line + line + line + line + line + line
	line     = "Each line of this table is sixty-four bytes long, with its end.\n"
	pages    = kilobyte + kilobyte + kilobyte + kilobyte + kilobyte + kilobyte + kilobyte + kilobyte + kilobyte + kilobyte + kilobyte + kilobyte
)

var coldTable = pages + pages + pages + pages + pages + pages + pages + pages + pages + pages + pages + pages

// TestMain is also the program that is copied.
func TestMain(m *testing.M) {
	if Payload() == nil {
		os.Exit(m.Run())
	}
	fmt.Println(string(Payload()), strings.Count(coldTable, line) < len(coldTable)/len(line), Locales.Unpack(), strings.Count(coldTable, line) == len(coldTable)/len(line))
	outer(0)
}

//go:noinline
func outer[T any](T) { inlined() }

func inlined() { printStack() }

//go:noinline
func printStack() {
	runtime.GC()
	pcs := make([]uintptr, 4)
	for frames, more := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)]), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Println(frame.Function, frame.Line)
	}
}

func TestCopyRuns(t *testing.T) {
	r, err := ReadRuntime(map[Table]string{Locales: coldTable})
	if errors.Is(err, ErrDynamic) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	const payload = "payload"
	path := filepath.Join(t.TempDir(), "copy")
	if err := os.WriteFile(path, append(r.With(len(payload)), payload...), 0o700); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), path).CombinedOutput()
	want := "payload true <nil> true\nexecutable.printStack 0\nexecutable.inlined 0\nexecutable.outer[...] 0\nexecutable.TestMain 0\n"
	if diff := cmp.Diff(want, string(output)); diff != "" || err != nil {
		t.Errorf("%v; -want +got:\n%s", err, diff)
	}
}

func TestAnotherTableIsLeftAlone(t *testing.T) {
	file, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	r := Runtime{file: file}
	table := r.content(r.section(".gopclntab"))
	module := r.content(r.section(".go.module"))
	for i, other := range [][2][]byte{{nil, nil}, {table[1:], module}, {slices.Clip(table[:len(table)/2]), module}, {table, module[8:]}} {
		if condensed, unused, err := condensed(other[0], other[1]); condensed != nil || unused != nil || !errors.Is(err, errOtherTable) {
			t.Errorf("case %d gave %v", i, err)
		}
	}
}
