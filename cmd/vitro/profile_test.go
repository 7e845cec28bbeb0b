package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/tools/profile"
)

// profiled runs a program, and returns its report and its working folder.
func profiled(t *testing.T, source string, flags ...string) (report profile.Report, dir string) {
	dir = t.TempDir()
	args := append([]string{"profile", "--json", dir + "/report.json", "-o", dir + "/out.pprof"}, flags...)
	args = append(args, sdktest.Program(t, "Profiled", source))
	command := exec.CommandContext(t.Context(), "vitro", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "VITRO_CACHE="+dir+"/cache")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	text, err := os.ReadFile(dir + "/report.json")
	must(t, err)
	must(t, json.Unmarshal(text, &report))
	data, err := os.ReadFile(dir + "/out.pprof")
	must(t, err)
	parsed, err := pprof.ParseData(data)
	must(t, err)
	var sum int64
	for _, s := range parsed.Sample {
		sum += s.Value[1]
	}
	if sum != report.Total.Amount {
		t.Errorf("pprof has %d, and the report %d", sum, report.Total.Amount)
	}
	return report, dir
}

func rowOf(t *testing.T, rows []profile.Row, name string) profile.Row {
	t.Helper()
	index := slices.IndexFunc(rows, func(r profile.Row) bool { return strings.Contains(r.Name, name) })
	if index < 0 {
		t.Fatalf("%s is not among %v", name, rows)
	}
	return rows[index]
}

// The program writes its count when it has nothing more to allocate, so the two must be equal.
const allocatesInEveryWay = `
using System; using System.IO; using System.Linq; using System.Threading;
class Finalized { ~Finalized() { } }
static class Program {
    static object kept;
    static int Deep(int n) => n == 0 ? (kept = new int[3]).GetHashCode() : Deep(n - 1) + 1;
    public static void Reflected() => kept = new string('x', 9);
    static void Work() {
        for (int i = 0; i < 30_000; i++) {
            kept = i % 100 == 0 ? new byte[40_000] : i % 7 == 0 ? new int[2, i % 5] : i % 11 == 0 ? new Finalized() : $"{i}";
            try { if (i % 500 == 0) throw new FormatException(); } catch (FormatException) when ((kept = i) != null) { }
        }
        kept = Enumerable.Range(0, 50_000).GroupBy(i => i % 9).ToDictionary(g => g.Key, g => g.ToList());
        typeof(Program).GetMethod("Reflected").Invoke(null, null);
        Deep(5000);
    }
    static void Main() {
        var other = new Thread(Work);
        other.Start();
        Work();
        other.Join();
        using var file = File.OpenHandle("count", FileMode.Create, FileAccess.Write);
        Span<byte> digits = stackalloc byte[20];
        for (int round = 0; round < 2; round++) {
            GC.GetTotalAllocatedBytes(true).TryFormat(digits, out _, "D20");
            RandomAccess.Write(file, digits, 0);
        }
    }
}`

func TestAllocationsAreExact(t *testing.T) {
	t.Parallel()
	for _, tier := range tierNames[:engine.Interpreter] {
		report, dir := profiled(t, allocatesInEveryWay, "--tier="+tier)
		text, err := os.ReadFile(filepath.Join(dir, "count"))
		must(t, err)
		if counted, _ := strconv.ParseInt(string(text), 10, 64); counted != report.Total.Amount {
			t.Errorf("%s: the collector counted %d bytes, and the profile %d", tier, counted, report.Total.Amount)
		}
		deep := rowOf(t, report.Methods, "Program::Deep")
		reflected := rowOf(t, report.Methods, "Program::Reflected")
		if deep.Total != (profile.Cost{Amount: 80, Count: 2}) || reflected.Total.Count != 2 {
			t.Errorf("%s: %+v, %+v", tier, deep, reflected)
		}
	}
}

func TestSamplesSeeInlinedFrames(t *testing.T) {
	report, _ := profiled(t, `
		static class Program {
			static ulong Mix(ulong x) => (x / (x >> 40 | 3) + x) * 0x9E3779B97F4A7C15 + 1;
			static ulong Spin(ulong x) { for (int i = 0; i < 40_000_000; i++) x = Mix(x); return x; }
			static void Main() => System.GC.KeepAlive(Spin(1));
		}`, "--cpu")
	mix := rowOf(t, report.Methods, "Mix")
	spin := rowOf(t, report.Methods, "Spin")
	main := rowOf(t, report.Methods, "Main")
	if mix.Self.Count <= spin.Self.Count || main.Total.Count < spin.Total.Count || spin.Total.Count < mix.Self.Count {
		t.Errorf("%+v\n%+v\n%+v", mix, spin, main)
	}
}
