package main

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"
)

// A cachedRun runs one C# file on a cache of its own.
type cachedRun struct {
	*testing.T
	cache, source string
}

func newCachedRun(t *testing.T) cachedRun {
	t.Parallel()
	r := cachedRun{t, t.TempDir(), filepath.Join(t.TempDir(), "sum.cs")}
	source := `try { throw new Exception(string.Join("+", Enumerable.Range(1, 3))); } catch (Exception e) { Console.WriteLine(e.Message); }`
	if err := errors.Join(os.WriteFile(r.source, []byte(source), 0o644), os.Chmod(r.cache, 0o700)); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r cachedRun) command() *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "vitro", "run", "--stats", r.source)
	cmd.Env = append(os.Environ(), "VITRO_CACHE="+r.cache)
	return cmd
}

// check runs the program, and reports whether it compiled next to nothing.
func (r cachedRun) check() (isWarm bool) {
	output, err := r.command().CombinedOutput()
	if err != nil || !regexp.MustCompile(`\A1\+2\+3\nvitro: cache hits`).Match(output) {
		r.Errorf("%v\n%s", err, output)
	}
	return regexp.MustCompile(`quick: +\d methods`).Match(output)
}

// killAfter runs the program, and kills it unless it ends sooner.
func (r cachedRun) killAfter(delay time.Duration) {
	cmd := r.command()
	if err := cmd.Start(); err != nil {
		r.Error(err)
		return
	}
	timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
	defer timer.Stop()
	_ = cmd.Wait() // It is meant to be killed.
}

func (r cachedRun) damage(subfolder string, change func(content []byte) []byte) {
	err := filepath.WalkDir(filepath.Join(r.cache, subfolder), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil || len(content) == 0 {
			return err
		}
		return os.WriteFile(path, change(content), 0o600)
	})
	if err != nil {
		r.Fatal(err)
	}
}

func TestDamagedCacheOnlyCostsTime(t *testing.T) {
	r := newCachedRun(t)
	random := rand.New(rand.NewPCG(1, 2))
	flip := func(count, within int) func([]byte) []byte {
		return func(content []byte) []byte {
			for range count {
				content[len(content)-1-random.IntN(min(within, len(content)))] ^= 1 << random.IntN(8)
			}
			return content
		}
	}
	var foreign []byte
	changes := []func([]byte) []byte{
		flip(1, 8), flip(1, 200), flip(20, 6000), flip(3, 1<<30), flip(500, 1<<30),
		func(content []byte) []byte { return content[:random.IntN(len(content))] },
		func(content []byte) []byte { return nil },
		func(content []byte) []byte { return make([]byte, len(content)) },
		func(content []byte) []byte {
			content, foreign = foreign, content
			return content
		},
	}
	r.check()
	for range 3 {
		for i, change := range changes {
			r.damage("code", change)
			r.check()
			if !r.check() {
				t.Fatalf("the cache did not recover from change %d", i)
			}
		}
	}
	r.damage(".", flip(100, 1<<30))
	r.check()
}

func TestRacingProcessesShareACache(t *testing.T) {
	r := newCachedRun(t)
	r.check()
	for round := range 3 {
		if err := os.RemoveAll(filepath.Join(r.cache, "code")); err != nil {
			t.Fatal(err)
		}
		var all sync.WaitGroup
		for i := range 16 {
			all.Go(func() {
				if i%2 == 0 {
					r.check()
				} else {
					r.killAfter(time.Duration(i*(round+1)) * 20 * time.Millisecond)
				}
			})
		}
		all.Wait()
		if !r.check() {
			t.Error("the race left the cache cold")
		}
	}
}
