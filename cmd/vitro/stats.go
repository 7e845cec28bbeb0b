package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// statistics returns what --stats prints.
func statistics(h *host.Host, memory footprint.Usage) string {
	var text strings.Builder
	code := h.Engine.Stats()
	heap := h.Runtime.Heap.Stats()
	for _, tier := range []struct {
		name string
		engine.TierStats
	}{
		{"cache hits", code.Stored}, {"reused", code.Reused}, {"quick", code.Quick}, {"optimized", code.Optimized},
		{"hot loops", code.Loops}, {"ahead", code.Ahead},
	} {
		took := tier.Time.Round(time.Microsecond)
		fmt.Fprintf(&text, "vitro: %-12s %d methods, %d bytes of code, in %v\n", tier.name+":", tier.Methods, tier.CodeBytes, took)
	}
	fmt.Fprintf(&text, "vitro: shared:      %d methods, %d bytes of code\n", code.Shared.Methods, code.Shared.CodeBytes)
	fmt.Fprintf(&text, "vitro: collections: %d, of which %d full, %d of those concurrent; pauses %v in all, %v at most\n",
		heap.Collections[0], heap.Collections[gc.MaxGeneration], heap.Cycles,
		heap.TotalPause.Round(time.Microsecond), heap.LongestPause.Round(time.Microsecond))
	writeMemory(&text, memory)
	return text.String()
}

func writeMemory(text *strings.Builder, u footprint.Usage) {
	if u.Resident == 0 {
		text.WriteString("vitro: memory:      unknown, since the system does not tell\n")
		return
	}
	fmt.Fprintf(text, "vitro: memory:      %.1f MB resident, %.1f MB at most\n", megabytes(u.Resident), megabytes(u.Peak))
	for _, part := range []struct {
		name string
		size mem.Size
	}{
		{"heap", u.Heap},
		{"nursery", u.Nursery},
		{"code", u.Code},
		{"types", u.Types},
		{"Go's heap", u.GoHeap},
		{"mapped files", u.Files},
		{"stacks", u.Stacks},
		{"native blocks", u.Blocks},
		{"other", u.Other},
	} {
		fmt.Fprintf(text, "vitro:   %-14s %7.1f MB\n", part.name+":", megabytes(part.size))
	}
}

func megabytes(size mem.Size) float64 { return float64(size) / (1 << 20) }
