package ucd

// Clusters finds the boundaries between the grapheme clusters of some text. They are those of UAX #29 as .NET's searches
// have them: CR and LF are apart, and conjuncts hold together in six Indic scripts only.
type Clusters struct {
	database *Database
	text     []uint16
	// The last run of regional indicators that was measured, so that a long one is not measured for each of its flags.
	flagsStart, flagsEnd int
}

// Clusters returns those of some text.
func (d *Database) Clusters(text []uint16) Clusters { return Clusters{database: d, text: text} }

// Next returns the first boundary after an index, or the end of the text.
func (c *Clusters) Next(at int) int {
	at++
	for !c.IsBoundary(at) {
		at++
	}
	return min(at, len(c.text))
}

// IsBoundary reports whether a cluster starts or ends at an index.
func (c *Clusters) IsBoundary(at int) bool {
	if at <= 0 || at >= len(c.text) {
		return true
	}
	if isLead(c.text[at-1]) && isTrail(c.text[at]) {
		return false
	}
	r, _ := Decode(c.text, at)
	next := c.database.Properties(r)
	previous, start := c.before(at)
	left := previous.Grapheme()
	right := next.Grapheme()
	switch {
	case left == Control || right == Control:
		return true
	case left == Prepend || right == Extend || right == ZeroWidthJoiner || right == SpacingMark:
		return false
	case left == LeadingJamo && (right == LeadingJamo || right == VowelJamo || right == OpenSyllable || right == ClosedSyllable):
		return false
	case (left == VowelJamo || left == OpenSyllable) && (right == VowelJamo || right == TrailingJamo):
		return false
	case (left == TrailingJamo || left == ClosedSyllable) && right == TrailingJamo:
		return false
	case left == RegionalIndicator && right == RegionalIndicator:
		return !c.endsInHalfFlag(at)
	case left == ZeroWidthJoiner && next.Has(Pictograph):
		return !c.endsInPictograph(start)
	case next.Has(Consonant):
		return !c.endsInOpenConjunct(at)
	}
	return true
}

// before returns the properties of the character that ends at an index, and its start. There are none before the text.
func (c *Clusters) before(end int) (Properties, int) {
	if end == 0 {
		return 0, 0
	}
	r, start := DecodeBefore(c.text, end)
	return c.database.Properties(r), start
}

func (c *Clusters) endsInHalfFlag(end int) bool {
	const flagLength = 4
	if end <= c.flagsStart || end > c.flagsEnd {
		c.flagsStart, c.flagsEnd = end, end
		p, start := c.before(end)
		for p.Grapheme() == RegionalIndicator {
			c.flagsStart = start
			p, start = c.before(start)
		}
		for c.flagsEnd < len(c.text) {
			r, next := Decode(c.text, c.flagsEnd)
			if c.database.Properties(r).Grapheme() != RegionalIndicator {
				break
			}
			c.flagsEnd = next
		}
	}
	return (end-c.flagsStart)%flagLength != 0
}

func (c *Clusters) endsInPictograph(end int) bool {
	p, start := c.before(end)
	for p.Grapheme() == Extend {
		p, start = c.before(start)
	}
	return p.Has(Pictograph)
}

func (c *Clusters) endsInOpenConjunct(end int) bool {
	hasVirama := false
	p, start := c.before(end)
	for p.Grapheme() == ZeroWidthJoiner || p.Grapheme() == Extend && p.Combining() != 0 {
		hasVirama = hasVirama || p.Has(Virama)
		p, start = c.before(start)
	}
	return hasVirama && p.Has(Consonant)
}
