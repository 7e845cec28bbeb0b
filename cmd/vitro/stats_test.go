package main

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// holdsMemory has a known size in each part that a program controls, and touches all of it.
const holdsMemory = `
using System.Runtime.InteropServices;
const int MB = 1 << 20;
var kept = new byte[24 * MB];
Array.Fill(kept, (byte)1);
GC.Collect();
Marshal.Copy(kept, 0, Marshal.AllocHGlobal(12 * MB), 12 * MB);
var isDeep = new ManualResetEventSlim();
new Thread(() =>
{
    Span<byte> frame = stackalloc byte[3 * MB];
    frame.Fill(1);
    isDeep.Set();
    Thread.Sleep(Timeout.Infinite);
}, 8 * MB) { IsBackground = true }.Start();
isDeep.Wait();
GCHandle.Alloc(kept);`

func TestStatsSayWhereMemoryGoes(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "holds.cs")
	if err := os.WriteFile(source, []byte(holdsMemory), 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "vitro", "run", "--stats", source).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	sizes := map[string]float64{}
	for _, row := range regexp.MustCompile(`(?m)^vitro: +(.+): +([\d.]+) MB`).FindAllStringSubmatch(string(output), -1) {
		sizes[row[1]], _ = strconv.ParseFloat(row[2], 64) // Zero fails below.
	}
	sum := 0.0
	for _, part := range []struct {
		name        string
		least, most float64
	}{
		{"heap", 24, 28},
		{"nursery", 0, 8},
		{"code", 0.1, 4},
		{"types", 0, 2},
		{"Go's heap", 1, sizes["memory"] - 39},
		{"mapped files", 0.1, sizes["memory"] - 39},
		{"stacks", 3, 4},
		{"native blocks", 12, 13},
		{"other", 0, sizes["memory"] / 5},
	} {
		size, isListed := sizes[part.name]
		if !isListed || size < part.least || size > part.most {
			t.Errorf("want %s between %.1f and %.1f MB in\n%s", part.name, part.least, part.most, output)
		}
		sum += size
	}
	if math.Abs(sum-sizes["memory"]) > 0.5 {
		t.Errorf("the parts add up to %.1f MB in\n%s", sum, output)
	}
}
