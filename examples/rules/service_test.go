package main

import (
	"bytes"
	"context"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

var reloads = flag.Int("reloads", 3, "how often to reload the rules, once a second")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compileWith(t *testing.T, discount string) []byte {
	text := bytes.Replace(must(os.ReadFile("rules.cs")), []byte("0.10m"), []byte(discount), 1)
	return must(os.ReadFile(sdktest.Compile(t, csc.Unit{Name: "Rules", Source: csc.Source{Path: "rules.cs", Text: text}, Library: true})))
}

func get(ctx context.Context, url string) (string, error) {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
	if err != nil {
		return "", err
	}
	defer response.Body.Close() //nolint:errcheck // It has been read.
	body, err := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body)), err
}

// misbehave makes one of the requests that fail, and gives up on it soon.
func misbehave(t *testing.T, url string, n int64) {
	faults := []string{"slow", "stuck", "deep", "unknown"}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, _ = get(ctx, url+"?seats=1&tier="+faults[n%int64(len(faults))])
}

func resident() string {
	debug.FreeOSMemory()
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), "VmRSS:")
	size, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(size)
}

// TestNoGoodRequestFails has one request in a hundred cancelled or faulty, while the rules change.
func TestNoGoodRequestFails(t *testing.T) {
	versions := [][]byte{compileWith(t, "0.10m"), compileWith(t, "0.20m")}
	prices := []string{"225.0000", "200.0000"}
	s := must(newService(t.Context(), 4))
	s.patience = time.Minute
	defer s.workers.Close() //nolint:errcheck // It never fails.
	if err := s.install(t.Context(), versions[0]); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(s)
	defer server.Close()
	good := server.URL + "?tier=gold&seats=10"

	var requests atomic.Int64
	var isOver atomic.Bool
	var clients sync.WaitGroup
	for range 2 {
		clients.Go(func() {
			for !isOver.Load() {
				n := requests.Add(1)
				if n%100 == 0 {
					misbehave(t, server.URL, n/100)
				} else if price, err := get(t.Context(), good); !slices.Contains(prices, price) {
					t.Errorf("request %d: got %q, %v", n, price, err)
				}
			}
		})
	}
	for i := 1; i <= *reloads; i++ {
		time.Sleep(time.Second)
		err := s.install(t.Context(), versions[i%2])
		if price, _ := get(t.Context(), good); err != nil || price != prices[i%2] {
			t.Errorf("after reload %d: got %q, %v", i, price, err)
		}
		if i%30 == 0 {
			t.Logf("%d reloads, %d requests, %s resident", i, requests.Load(), resident())
		}
	}
	isOver.Store(true)
	clients.Wait()
}
