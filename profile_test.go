//go:build linux

package vitro_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/vitro/vitro"
)

// stacksOf returns the functions of each sample, innermost first, and the file of the innermost.
func stacksOf(data io.Reader) (stacks [][]string, files map[string]string) {
	files = map[string]string{}
	for _, sample := range must(profile.Parse(data)).Sample {
		var stack []string
		for _, location := range sample.Location {
			for _, line := range location.Line {
				stack = append(stack, line.Function.Name)
				files[line.Function.Name] = filepath.Base(line.Function.Filename)
			}
		}
		stacks = append(stacks, stack)
	}
	return stacks, files
}

func TestProfileShowsManagedMethods(t *testing.T) {
	// The loop never passes through Go's scheduler, and begins before the profile does.
	lib := load(t, "Faulty", vitro.Config{})
	go lib.Call(t.Context(), "Faulty::SpinInFinally") //nolint:errcheck // Closing the runtime ends it.
	answer := httptest.NewRecorder()
	vitro.ServeCPUProfile(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/?seconds=1", nil))
	stacks, files := stacksOf(answer.Body)
	isSpinning := func(stack []string) bool {
		return len(stack) >= 2 && stack[0] == "Faulty::Spin()" && stack[1] == "Faulty::SpinInFinally()"
	}
	if !slices.ContainsFunc(stacks, isSpinning) {
		t.Errorf("no sample is of the loop: %q", stacks)
	}
	equal(t, files["Faulty::Spin()"], "Faulty.cs")
}

func TestProfilesTakeTurns(t *testing.T) {
	var written bytes.Buffer
	stop := must(vitro.StartCPUProfile(&written))
	wantError(t, failure(vitro.StartCPUProfile(io.Discard)), "already in use")
	wantError(t, pprof.StartCPUProfile(io.Discard), "already in use")
	equal(t, []error{stop(), stop(), pprof.StartCPUProfile(io.Discard)}, []error{nil, nil, nil})
	pprof.StopCPUProfile()
	equal(t, must(profile.Parse(&written)).PeriodType.Type, "cpu")

	answer := httptest.NewRecorder()
	vitro.ServeCPUProfile(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/?seconds=soon", nil))
	equal(t, answer.Code, http.StatusBadRequest)
}
