package main

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/classlib/native/globalization/collation"
)

// In FractionalUCA.txt, a pair that starts with one of these is no text: the first reserves weights, and the second marks
// the start of the script of the character after it.
const (
	reservation = 0xFDD0
	scriptStart = 0xFDD1
)

// A rootReader reads FractionalUCA.txt.
type rootReader struct {
	writer *collation.RootWriter
	facts  collation.RootFacts
	// ideographs hold their primary weights.
	ideographs map[rune]uint32
	// scripts hold the codes of each character's script.
	scripts map[rune]string
	names   []string
}

func (s source) rootOrder(characters *characterTables) []byte {
	text := read(s.cldr("uca/FractionalUCA.txt"))
	r := rootReader{writer: collation.NewRootWriter(), scripts: s.scriptCodes()}
	r.readIdeographs(text)
	r.facts.Compressible = []byte{collation.UnassignedLead}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "[top_byte") && slices.Contains(fields, "COMPRESS") {
			r.facts.Compressible = append(r.facts.Compressible, byte(hexadecimal(fields[1])))
		}
	}
	for line := range strings.Lines(text) {
		content, comment, _ := strings.Cut(line, "#")
		if version, ok := strings.CutPrefix(line, "[UCA version = "); ok {
			major, _, _ := strings.Cut(version, ".")
			r.facts.Versions = []byte{byte(must(strconv.Atoi(major))), byte(s.cldrVersion())}
		} else if key, weights, ok := strings.Cut(content, ";"); ok && line[0] != '[' {
			r.readMapping(key, weights, comment)
		}
	}
	const firstTrail, lastTrail, scriptsEnd = 0xDC00, 0xDFFF, 0xFF00
	for c := range rune(utf8.MaxRune) {
		if characters.Properties.Get(c).Leading() != 0 || firstTrail <= c && c <= lastTrail {
			r.writer.MarkUnsafe(c)
		}
	}
	r.facts.Scripts = append(r.facts.Scripts, scriptsEnd)
	r.facts.ScriptNames = []byte(strings.Join(r.names, "\n"))
	return r.writer.Bytes(r.facts)
}

// scriptCodes gives the sample character of each script its code, and those of the groups their names.
func (s source) scriptCodes() map[rune]string {
	codes := map[rune]string{}
	for line := range strings.Lines(read(s.cldr("properties/scriptMetadata.txt"))) {
		if fields := strings.Split(line, "; "); line[0] != '#' && len(fields) > 2 {
			codes[hexadecimal(fields[2])] += " " + fields[0]
		}
	}
	for sample, code := range map[rune]string{0xA0: "space", 0x201C: "punct", 0x263A: "symbol", 0x20AC: "currency", '4': "digit"} {
		codes[sample] = code
	}
	return codes
}

// readIdeographs reads lines such as [radical 1=⼀一:一𪛙丁-丆], which list them in order.
func (r *rootReader) readIdeographs(text string) {
	var all []rune
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSuffix(line, "]\n"), ":")
		if !strings.HasPrefix(line, "[radical ") || len(fields) < 2 {
			continue
		}
		list := []rune(fields[1])
		for i, c := range list {
			if c != '-' {
				all = append(all, c)
				continue
			}
			for between := list[i-1] + 1; between < list[i+1]; between++ {
				all = append(all, between)
			}
		}
	}
	r.ideographs = map[rune]uint32{}
	for place, c := range all {
		r.ideographs[c] = collation.HanPrimary(place)
	}
	for _, c := range slices.Sorted(slices.Values(all)) {
		r.writer.Map(nil, []rune{c}, []collation.Element{collation.PlainElement(r.ideographs[c])})
	}
	// No rule places a letter among the ideographs, so it is enough to reserve the first.
	r.writer.Reserve([]collation.Element{collation.PlainElement(r.ideographs[all[0]])})
}

// movedPrimaries are those that lie above the ideographs, which the file leaves less room for than they take.
var movedPrimaries = map[uint32]uint32{
	0xE4000000: collation.UnassignedLead<<24 | 0x040200,
	0xEFFD0000: 0xFFFD0000,
	0xEFFF0000: 0xFFFF0000,
}

func (r *rootReader) readMapping(key, weights, comment string) {
	var prefix []rune
	if before, after, ok := strings.Cut(key, "|"); ok {
		prefix = codePoints(before)
		key = after
	}
	text := codePoints(key)
	elements := r.elements(weights)
	if strings.Contains(comment, "first primary") {
		r.startScript(uint16(elements[0]>>48), text)
	}
	r.writer.Reserve(elements)
	if text[0] != reservation {
		r.writer.Map(prefix, text, elements)
	}
}

func (r *rootReader) startScript(start uint16, text []rune) {
	lowest := uint16(2)
	if slices.Contains(r.facts.Compressible, byte(start>>8)) {
		lowest = 4
	}
	if start&0xFF == lowest {
		start &^= 0xFF
	}
	name := ""
	if text[0] == scriptStart {
		name = strings.TrimSpace(r.scripts[text[1]])
	}
	if last := len(r.names) - 1; last >= 0 && r.facts.Scripts[last] == start {
		r.names[last] += " " + name
		return
	}
	r.facts.Scripts = append(r.facts.Scripts, start)
	r.names = append(r.names, name)
}

// elements reads a list such as [2B, 05, 9C][, 96, 05]. In [U+4E00, 10], the primary weight is that of an ideograph, and
// the weights that are left out before the tertiary are common.
func (r *rootReader) elements(text string) (all []collation.Element) {
	const common = "05"
	for each := range strings.SplitSeq(strings.Trim(text, " \t\n[]"), "][") {
		fields := strings.Split(each, ",")
		var primary uint32
		if ideograph, ok := strings.CutPrefix(fields[0], "U+"); ok {
			primary = r.ideographs[hexadecimal(ideograph)]
			fields = slices.Insert(fields, 1, []string{common, common}[len(fields)-1:]...)
		} else {
			primary = fraction(fields[0])
		}
		if moved, ok := movedPrimaries[primary]; ok {
			primary = moved
		}
		all = append(all, collation.NewElement(primary, uint16(fraction(fields[1])>>16), uint16(fraction(fields[2])>>16)))
	}
	return all
}

// fraction puts some bytes at the top of a word.
func fraction(text string) (weight uint32) {
	for i, b := range codePoints(text) {
		weight |= uint32(b) << (24 - 8*i)
	}
	return weight
}
