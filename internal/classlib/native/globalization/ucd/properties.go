package ucd

// Properties are facts about one character, packed in a word.
type Properties uint64

// The places of the fields that are numbers. Each has eight bits, or four from GraphemeShift on.
const (
	CombiningShift = 0
	// LeadingShift and TrailingShift place the combining classes of the ends of the canonical decomposition.
	LeadingShift  = 8
	TrailingShift = 16
	GraphemeShift = 24
	// DigitShift places one more than the value of a decimal digit.
	DigitShift   = 28
	JoiningShift = 32

	nibble = 0xF
)

// The properties that a character has or lacks.
const (
	// Mark is the general category M.
	Mark Properties = 1 << (40 + iota)
	// Pictograph is Extended_Pictographic.
	Pictograph
	// Consonant and Virama are those of the six Indic scripts whose conjuncts are one grapheme cluster.
	Consonant
	Virama
	// ChangesInNFC and the next three are set where the form's quick check does not answer Yes.
	ChangesInNFC
	ChangesInNFD
	ChangesInNFKC
	ChangesInNFKD
	// ValidInDomain is the status valid or deviation of UTS #46.
	ValidInDomain
)

// Has reports whether a character has any of some properties.
func (p Properties) Has(some Properties) bool { return p&some != 0 }

// Combining returns the canonical combining class.
func (p Properties) Combining() uint8 { return uint8(p >> CombiningShift) }

// Leading returns the combining class of the first character of the canonical decomposition.
func (p Properties) Leading() uint8 { return uint8(p >> LeadingShift) }

// Trailing returns the combining class of the last character of the canonical decomposition.
func (p Properties) Trailing() uint8 { return uint8(p >> TrailingShift) }

// Digit returns the value of a decimal digit.
func (p Properties) Digit() (value uint8, ok bool) {
	field := uint8(p>>DigitShift) & nibble
	return field - 1, field != 0
}

// A Grapheme is a value of Grapheme_Cluster_Break.
type Grapheme uint8

// Its values. Control includes CR and LF.
const (
	OtherGrapheme Grapheme = iota
	Control
	Extend
	ZeroWidthJoiner
	RegionalIndicator
	Prepend
	SpacingMark
	LeadingJamo
	VowelJamo
	TrailingJamo
	OpenSyllable
	ClosedSyllable
)

// Grapheme returns the character's part in grapheme clusters.
func (p Properties) Grapheme() Grapheme { return Grapheme(p>>GraphemeShift) & nibble }

// A Joining is a value of Joining_Type.
type Joining uint8

// Its values, as far as RFC 5892 tells them apart.
const (
	OtherJoining Joining = iota
	JoinsLeft
	JoinsRight
	JoinsBoth
	Transparent
)

// Joining returns how the character joins its neighbours.
func (p Properties) Joining() Joining { return Joining(p>>JoiningShift) & nibble }
