package stacks

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/tools/profile"
)

type printer struct {
	lines   listing.Listing
	sources *sourcemap.Map
}

// Listing writes the report out, with the deadlocks last, where a terminal still shows them. It quotes the source if it is given a map.
func (r *Report) Listing(sources *sourcemap.Map) listing.Listing {
	p := &printer{sources: sources}
	for _, alike := range groupThreads(r.Threads) {
		p.threads(alike)
	}
	for _, c := range r.Async {
		p.chain(c)
	}
	for _, circle := range r.Deadlocks {
		p.deadlock(circle, r.Threads)
	}
	if len(p.lines) == 0 {
		p.add(listing.Plain, "No thread is running, and no async method waits.")
	}
	return p.lines
}

func (p *printer) add(kind listing.Kind, format string, args ...any) {
	p.lines = append(p.lines, listing.Line{Text: fmt.Sprintf(format, args...), Kind: kind})
}

func (p *printer) heading(kind listing.Kind, format string, args ...any) {
	if len(p.lines) > 0 {
		p.add(listing.Plain, "")
	}
	p.add(kind, format, args...)
}

// groupThreads puts together those that differ only in their ids.
func groupThreads(all []Thread) (groups [][]Thread) {
	indexOf := map[string]int{}
	for _, t := range all {
		var wait Wait
		if t.Wait != nil {
			wait = *t.Wait
		}
		key := fmt.Sprint(t.Name, t.State, wait, t.Holds, t.Stack)
		if _, ok := indexOf[key]; !ok {
			indexOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], t)
	}
	return groups
}

// spellThreads gives "thread 1" or "threads 1, 2".
func spellThreads(ids []ThreadID) string {
	var numbers []string
	for _, id := range ids {
		numbers = append(numbers, fmt.Sprint(id))
	}
	if len(ids) == 1 {
		return "thread " + numbers[0]
	}
	return "threads " + strings.Join(numbers, ", ")
}

func (t Thread) quotedName() string {
	if t.Name == "" {
		return ""
	}
	return ` "` + t.Name + `"`
}

func (p *printer) threads(alike []Thread) {
	const mostLocks = 10
	var ids []ThreadID
	for _, t := range alike {
		ids = append(ids, t.ID)
	}
	t := alike[0]
	p.heading(listing.Note, "%s%s: %s", spellThreads(ids), t.quotedName(), t.State)
	switch {
	case t.Wait == nil:
	case t.Wait.HasTimeout:
		p.add(listing.Plain, "  waits, with a timeout, for %s", t.Wait.For)
	default:
		p.add(listing.Plain, "  waits for %s", t.Wait.For)
	}
	for _, held := range t.Holds[:min(len(t.Holds), mostLocks)] {
		p.add(listing.Plain, "  holds %s", held)
	}
	if len(t.Holds) > mostLocks {
		p.add(listing.Plain, "  holds %d more locks", len(t.Holds)-mostLocks)
	}
	p.stack(t.Stack)
}

func (p *printer) chain(c Chain) {
	times := ""
	if c.Count > 1 {
		times = ", " + profile.Grouped(int64(c.Count)) + " times"
	}
	p.heading(listing.Note, "async%s: awaits %s", times, c.Awaits)
	if c.IsCircular {
		p.add(listing.Removed, "  deadlock: these methods await each other")
	}
	if len(c.Blocks) > 0 {
		p.add(listing.Plain, "  blocks %s", spellThreads(c.Blocks))
	}
	p.stack(c.Stack)
}

func (p *printer) stack(s Stack) {
	for i, f := range s.Frames {
		if i == keptInner && s.Omitted > 0 {
			p.add(listing.Source, "    and %s more frames", profile.Grouped(int64(s.Omitted)))
		}
		p.frame(f)
	}
}

func (p *printer) frame(f Frame) {
	f = f.withLockLine(p.sources)
	text := "    " + f.Method
	if f.Repeats > 0 {
		text += ", " + profile.Grouped(int64(f.Repeats+1)) + " times"
	}
	if f.Line > 0 {
		text += fmt.Sprintf("  %s:%d", filepath.Base(f.File), f.Line)
	}
	if f.LastLine > f.Line {
		text += fmt.Sprint("-", f.LastLine)
	}
	if f.Line > 0 && p.sources != nil {
		if quoted, ok := p.sources.Text(f.File, f.Line); ok {
			text += fmt.Sprintf("  %.70s", quoted)
		}
	}
	kind := listing.Plain
	if f.IsFramework {
		kind = listing.Source
	}
	p.add(kind, "%s", text)
}

func (p *printer) deadlock(circle []ThreadID, threads []Thread) {
	p.heading(listing.Removed, "deadlock of %s", spellThreads(circle))
	for _, id := range circle {
		index := slices.IndexFunc(threads, func(t Thread) bool { return t.ID == id && t.Wait != nil })
		if index < 0 {
			continue
		}
		t := threads[index]
		p.add(listing.Plain, "  thread %d%s waits for %s", t.ID, t.quotedName(), t.Wait.For)
		if f, ok := t.ownFrame(); ok {
			p.frame(f)
		}
	}
}
