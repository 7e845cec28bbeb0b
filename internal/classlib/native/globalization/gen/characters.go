package main

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/classlib/native/globalization/table"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// records yields the fields of each line of a file of the Unicode Character Database.
func (s source) records(name string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(read(s.path("ucd", name+".txt"))) {
			content, _, _ := strings.Cut(line, "#")
			fields := strings.Split(content, ";")
			for i := range fields {
				fields[i] = strings.TrimSpace(fields[i])
			}
			if fields[0] != "" && !yield(fields) {
				return
			}
		}
	}
}

// ranges yields each code point of a file whose lines cover ranges, with the value that it gives.
func (s source) ranges(name string) iter.Seq2[rune, string] {
	return func(yield func(rune, string) bool) {
		for fields := range s.records(name) {
			bounds := codePoints(strings.Replace(fields[0], "..", " ", 1))
			for r := bounds[0]; r <= bounds[len(bounds)-1]; r++ {
				if !yield(r, fields[len(fields)-1]) {
					return
				}
			}
		}
	}
}

// The fields of UnicodeData.txt.
const (
	categoryField      = 2
	combiningField     = 3
	decompositionField = 5
	digitField         = 6
	upperField         = 12
	lowerField         = 13
)

// The properties that values in the files stand for.
var (
	graphemes = map[string]ucd.Grapheme{
		"CR": ucd.Control, "LF": ucd.Control, "Control": ucd.Control, "Extend": ucd.Extend, "ZWJ": ucd.ZeroWidthJoiner,
		"Regional_Indicator": ucd.RegionalIndicator, "Prepend": ucd.Prepend, "SpacingMark": ucd.SpacingMark,
		"L": ucd.LeadingJamo, "V": ucd.VowelJamo, "T": ucd.TrailingJamo, "LV": ucd.OpenSyllable, "LVT": ucd.ClosedSyllable,
	}
	joinings        = map[string]ucd.Joining{"L": ucd.JoinsLeft, "R": ucd.JoinsRight, "D": ucd.JoinsBoth, "T": ucd.Transparent}
	syllabics       = map[string]ucd.Properties{"Consonant": ucd.Consonant, "Virama": ucd.Virama}
	conjunctScripts = []string{"Bengali", "Devanagari", "Gujarati", "Malayalam", "Oriya", "Telugu"}
)

type characterTables struct {
	ucd.Tables
	// canonical holds one step of each canonical decomposition.
	canonical map[rune][]rune
}

func (t *characterTables) add(r rune, p ucd.Properties) { t.Properties.Set(r, t.Properties.Get(r)|p) }

func (s source) characterTables() *characterTables {
	t := &characterTables{canonical: map[rune][]rune{}, Tables: ucd.Tables{
		Properties:     table.NewTrie[ucd.Properties](),
		Upper:          table.NewTrie[int32](),
		Lower:          table.NewTrie[int32](),
		Decompositions: table.NewTrie[ucd.Mapping](),
		Domains:        table.NewTrie[ucd.Mapping](),
	}}
	all := slices.Collect(s.records("UnicodeData"))
	for _, each := range all {
		t.addCharacter(each)
	}
	for _, each := range all {
		t.addEnds(hexadecimal(each[0]))
	}
	t.addNormalization(s)
	t.addClusters(s)
	t.addDomains(s)
	return t
}

func (t *characterTables) addCharacter(each []string) {
	r := hexadecimal(each[0])
	t.add(r, ucd.Properties(must(strconv.Atoi(each[combiningField])))<<ucd.CombiningShift)
	if each[categoryField][0] == 'M' {
		t.add(r, ucd.Mark)
	}
	if each[categoryField] == "Nd" {
		t.add(r, ucd.Properties(must(strconv.Atoi(each[digitField]))+1)<<ucd.DigitShift)
	}
	if each[upperField] != "" {
		t.Upper.Set(r, hexadecimal(each[upperField])-r)
	}
	if each[lowerField] != "" {
		t.Lower.Set(r, hexadecimal(each[lowerField])-r)
	}
	if _, parts, hasTag := strings.Cut(each[decompositionField], ">"); hasTag {
		t.Decompositions.Set(r, t.AddMapping(codePoints(parts))|ucd.Compatibility)
		t.add(r, ucd.ChangesInNFKC|ucd.ChangesInNFKD)
	} else if each[decompositionField] != "" {
		t.canonical[r] = codePoints(each[decompositionField])
		t.Decompositions.Set(r, t.AddMapping(t.canonical[r]))
		t.Composites = append(t.Composites, r)
	}
}

// addEnds notes the combining classes at the ends of a character's decomposition.
func (t *characterTables) addEnds(r rune) {
	first, last := r, r
	for t.canonical[first] != nil {
		first = t.canonical[first][0]
	}
	for t.canonical[last] != nil {
		last = t.canonical[last][len(t.canonical[last])-1]
	}
	t.add(r, ucd.Properties(t.Properties.Get(first).Combining())<<ucd.LeadingShift)
	t.add(r, ucd.Properties(t.Properties.Get(last).Combining())<<ucd.TrailingShift)
}

// addNormalization derives the compositions and the quick checks, as UAX #15 defines them.
func (t *characterTables) addNormalization(s source) {
	const changesWhenComposed = ucd.ChangesInNFC | ucd.ChangesInNFKC
	excluded := map[rune]bool{}
	for r := range s.ranges("CompositionExclusions") {
		excluded[r] = true
	}
	for r, parts := range t.canonical {
		t.add(r, ucd.ChangesInNFD|ucd.ChangesInNFKD)
		if excluded[r] || len(parts) == 1 || t.Properties.Get(r).Leading() != 0 {
			t.add(r, changesWhenComposed)
		} else {
			t.add(parts[1], changesWhenComposed)
			t.Compositions = append(t.Compositions, ucd.Composition(parts[0], parts[1], r))
		}
	}
	slices.Sort(t.Compositions)
	for _, r := range t.Composites {
		t.add(r, t.inheritedChanges(t.canonical[r][0]))
	}
	for r := range rune(utf8.MaxRune) {
		if ucd.IsSyllable(r) {
			t.add(r, ucd.ChangesInNFD|ucd.ChangesInNFKD)
			for _, jamo := range ucd.AppendJamo(nil, r)[1:] {
				t.add(jamo, changesWhenComposed)
			}
		}
	}
}

// inheritedChanges returns the composed forms that may change a character whose decomposition starts with another.
func (t *characterTables) inheritedChanges(first rune) ucd.Properties {
	changes := t.Properties.Get(first) & (ucd.ChangesInNFC | ucd.ChangesInNFKC)
	if parts := t.canonical[first]; parts != nil {
		changes |= t.inheritedChanges(parts[0])
	}
	return changes
}

func (t *characterTables) addClusters(s source) {
	for r, each := range s.ranges("auxiliary/GraphemeBreakProperty") {
		t.add(r, ucd.Properties(graphemes[each])<<ucd.GraphemeShift)
	}
	for r, each := range s.ranges("emoji/emoji-data") {
		if each == "Extended_Pictographic" {
			t.add(r, ucd.Pictograph)
		}
	}
	hasConjuncts := map[rune]bool{}
	for r, each := range s.ranges("Scripts") {
		hasConjuncts[r] = slices.Contains(conjunctScripts, each)
	}
	for r, each := range s.ranges("IndicSyllabicCategory") {
		if hasConjuncts[r] {
			t.add(r, syllabics[each])
		}
	}
}

// A domainStatus is a status of UTS #46, as package tr46 numbers them.
type domainStatus int

const (
	mapped    domainStatus = 1
	valid     domainStatus = 2
	deviation domainStatus = 6
	ignored   domainStatus = 7
)

func (t *characterTables) addDomains(s source) {
	for r, each := range s.ranges("extracted/DerivedJoiningType") {
		t.add(r, ucd.Properties(joinings[each])<<ucd.JoiningShift)
	}
	// A row is a code point or a pair of them, a status, and perhaps a replacement.
	var rows [][]json.RawMessage
	check(json.Unmarshal([]byte(read(s.path("tr46/lib/mappingTable.json"))), &rows))
	for _, row := range rows {
		var bounds []rune
		var status domainStatus
		var replacement string
		check(json.Unmarshal([]byte("["+strings.Trim(string(row[0]), "[]")+"]"), &bounds))
		check(json.Unmarshal(row[1], &status))
		if len(row) > 2 {
			check(json.Unmarshal(row[2], &replacement))
		}
		var mapping ucd.Mapping
		if status == mapped || status == ignored {
			mapping = t.AddMapping([]rune(replacement))
		}
		for r := bounds[0]; r <= bounds[len(bounds)-1]; r++ {
			t.Domains.Set(r, mapping)
			if status == valid || status == deviation {
				t.add(r, ucd.ValidInDomain)
			}
		}
	}
}
