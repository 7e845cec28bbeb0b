package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/vitro/vitro/internal/tools/compare"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
)

// prose is a listing of sentences.
type prose struct{ listing.Listing }

func (p *prose) say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		p.Listing = append(p.Listing, listing.Line{Text: line, Kind: listing.Plain})
	}
}

func trialLabel(t compare.Trial) string {
	if t.Tier == compare.Auto && t.WaitsForHot {
		return string(t.Tier) + ", waiting"
	}
	return string(t.Tier)
}

func runLine(run compare.Run) listing.Listing {
	verdict := "differs"
	switch {
	case run.IsUnfinished:
		verdict = "unfinished"
	case run.Trial.Tier == compare.Quick:
		verdict = "reference"
	case run.Agrees:
		verdict = "same"
	}
	var p prose
	p.say("%-14s %-10s %8v  %s", trialLabel(run.Trial), verdict, run.Time.Round(time.Millisecond), run.Outcome())
	return p.Listing
}

func reportLines(r compare.Report) (listing.Listing, error) {
	var p prose
	labels := [2]string{trialLabel(r.Expected.Trial), trialLabel(r.Got.Trial)}
	switch r.Verdict {
	case compare.Agreed:
		p.say("\nAll tiers agree.")
		return p.Listing, nil
	case compare.NotRepeatable:
		labels = [2]string{"one run", "another"}
	}
	err := p.differences(r.Expected.Result, r.Got.Result, labels)
	switch r.Verdict {
	case compare.NotRepeatable:
		p.say("\nThe program is not repeatable: it differs from itself at the tier %s, so no pass is blamed.", r.Got.Trial.Tier)
		p.say("Look for clocks, random numbers, hash codes, threads that race, uninitialized memory, and files that a run leaves.")
	case compare.EnginesDiffer:
		p.say("\nThe interpreter disagrees with all compiled code, optimized or not, so no pass is to blame.")
		p.say("One of the two engines is at fault, unless the program depends on what .NET leaves open.")
	case compare.VectorsDiffer:
		p.say("\nThe interpreter has no vector instructions, and quick code agrees with it when it has none either. No pass is to blame.")
		p.say("The program depends on them, or their code is at fault. Set DOTNET_EnableHWIntrinsic=0 to compare without them.")
	case compare.CountingDiffers:
		p.say("\nThe tier %s differs from quick code even when nothing is optimized, so no pass is to blame.", r.Got.Trial.Tier)
	case compare.QuickAtFault:
		p.say("\nThe interpreter agrees with optimized code, so quick code is at fault and no pass is to blame.")
		p.say("The fault is in this method, or in one that is inlined when it is optimized.")
		p.units(r.Units)
	case compare.BackEndAtFault:
		p.say("\nOptimized code differs even with every optional pass off, so none of them is to blame.")
		p.say("That leaves the importer and the generation of machine code, unless the program depends on what .NET leaves open.")
		p.units(r.Units)
	case compare.PassAtFault:
		p.culprit(r)
	}
	return p.Listing, err
}

func (p *prose) differences(a, b *compare.Result, labels [2]string) error {
	width := max(len(labels[0]), len(labels[1])) + 1
	sides := func(title, first, second string) {
		p.say("\n%s:\n  %-*s %s\n  %-*s %s", title, width, labels[0]+":", first, width, labels[1]+":", second)
	}
	if a.Outcome() != b.Outcome() {
		sides("The runs end differently", a.Outcome(), b.Outcome())
	}
	for _, stream := range []struct {
		name string
		a, b compare.Output
	}{{"Standard output", a.Stdout, b.Stdout}, {"Standard error", a.Stderr, b.Stderr}} {
		if stream.a.Digest == stream.b.Digest {
			continue
		}
		at, isFound, err := compare.FirstDifference(stream.a, stream.b)
		switch {
		case err != nil:
			return err
		case isFound:
			sides(fmt.Sprintf("%s differs at line %d", stream.name, at[0].Line), quoted(at[0], at[1]), quoted(at[1], at[0]))
		default:
			p.say("\n%s differs after its first %d MB.", stream.name, compare.MostKept>>20)
		}
	}
	return nil
}

// quoted shows a line's break only if that is all the difference.
func quoted(e, other compare.Excerpt) string {
	text := strings.TrimSuffix(e.Text, "\n")
	switch {
	case e.Text == "":
		return "nothing more"
	case text == strings.TrimSuffix(other.Text, "\n"):
		text = e.Text
	}
	return strconv.Quote(text)
}

func (p *prose) units(units []compare.Unit) {
	const mostListed = 8
	p.say("  method: %v, in %s", units[0], units[0].Assembly)
	for _, unit := range units[1:min(len(units), mostListed)] {
		p.say("  with:   %v, which must be optimized too", unit)
	}
	if len(units) > mostListed {
		p.say("  with:   some of %d more", len(units)-mostListed)
	}
}

func (p *prose) culprit(r compare.Report) {
	c := r.Culprit
	p.say("\nAt fault, as %d runs show:", r.Runs)
	p.units(r.Units)
	if c.Ordinal > 1 {
		p.say("  pass:   %s, in its run number %d on the method", c.Pass, c.Ordinal)
	} else {
		p.say("  pass:   %s", c.Pass)
	}
	if c.NeedsInlining {
		p.say("The fault shows only after inlining, so the code that goes wrong may be a callee's.")
	}
	if c.IsAvoidable {
		p.say("With --disable=%s the tier %s agrees.", c.Pass, r.Got.Trial.Tier)
	} else {
		p.say("With --disable=%s the tier %s still differs. Give compare that flag to find the next cause.", c.Pass, r.Got.Trial.Tier)
	}
	// Each listing has the lines marked that the other lacks.
	changes := inspect.Changes(c.Before, c.After)
	p.side("before "+c.Pass, c.Before, changes, listing.Removed, c.After != nil)
	if c.After == nil {
		p.say("\n; there is no IR after %s, which did not finish", c.Pass)
	} else {
		p.side("after "+c.Pass, c.After, changes, listing.Added, true)
	}
}

func (p *prose) side(title string, lines, changes listing.Listing, own listing.Kind, isMarked bool) {
	p.Printf("")
	p.Printf("; %s", title)
	for _, change := range changes {
		if change.Kind != own && (change.Kind == listing.Added || change.Kind == listing.Removed) {
			continue
		}
		line := lines[0]
		mark := " "
		lines = lines[1:]
		if change.Kind == own && isMarked && line.Kind == listing.Code {
			mark = diffMarks[own]
			line.Kind = own
		}
		line.Text = mark + line.Text
		p.Listing = append(p.Listing, line)
	}
}
