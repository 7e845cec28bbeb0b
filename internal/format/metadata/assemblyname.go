package metadata

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Version is an assembly's major, minor, build and revision numbers.
type Version [4]uint16

// AnyVersionPart stands for a number that a display name leaves out.
const AnyVersionPart = 0xFFFF

// Satisfies reports whether an assembly of version v may serve a reference that wants that version.
func (v Version) Satisfies(wanted Version) bool {
	for i, part := range wanted {
		if part == AnyVersionPart {
			break
		}
		if order := cmp.Compare(v[i], part); order != 0 {
			return order > 0
		}
	}
	return true
}

func (v Version) String() string {
	var parts []string
	for _, part := range v {
		if part == AnyVersionPart {
			break
		}
		parts = append(parts, fmt.Sprint(part))
	}
	return strings.Join(parts, ".")
}

// AssemblyName identifies an assembly, or says which one is wanted.
type AssemblyName struct {
	Name      string
	Version   Version
	Culture   string // empty if neutral
	PublicKey []byte // the whole key if Flags has AssemblyHasPublicKey, else its token; empty if unsigned
	Flags     AssemblyFlags
}

// Assembly returns the name of the assembly whose manifest the module holds. A bare module has none.
func (m *Module) Assembly() (AssemblyName, bool) {
	if m.RowCount(TableAssembly) == 0 {
		return AssemblyName{}, false
	}
	c := m.row(TableAssembly, AssemblyToken)
	name := m.assemblyName(c[1:])
	if len(name.PublicKey) > 0 {
		name.Flags |= AssemblyHasPublicKey
	}
	return name, true
}

// HashAlgorithm returns the Assembly row's hash algorithm, as System.Configuration.Assemblies numbers them.
func (m *Module) HashAlgorithm() uint32 { return m.cell(TableAssembly, AssemblyToken, 0) }

// AssemblyRef reads a row of the AssemblyRef table.
func (m *Module) AssemblyRef(token Token) AssemblyName {
	c := m.row(TableAssemblyRef, token)
	return m.assemblyName(c[:])
}

// assemblyName reads the columns that the Assembly and AssemblyRef tables share.
func (m *Module) assemblyName(c []uint32) AssemblyName {
	return AssemblyName{
		Version:   Version{uint16(c[0]), uint16(c[1]), uint16(c[2]), uint16(c[3])},
		Flags:     AssemblyFlags(c[4]),
		PublicKey: m.blob(c[5]),
		Name:      m.string(c[6]),
		Culture:   m.string(c[7]),
	}
}

const publicKeyTokenSize = 8

// PublicKeyToken returns the short form of the public key: the end of its SHA-1 hash, reversed.
func (n AssemblyName) PublicKeyToken() []byte {
	if len(n.PublicKey) == 0 || !n.Flags.Has(AssemblyHasPublicKey) {
		return n.PublicKey
	}
	hash := sha1.Sum(n.PublicKey)
	slices.Reverse(hash[:])
	return hash[:publicKeyTokenSize]
}

// String returns the display name, as Assembly.FullName spells it.
func (n AssemblyName) String() string {
	text := escapeNamePart(n.Name)
	if v := n.Version; v[0] != AnyVersionPart {
		text += fmt.Sprintf(", Version=%d.%d.%d.%d", v[0], v[1], v[2], v[3])
	}
	text += ", Culture=" + escapeNamePart(cmp.Or(n.Culture, "neutral"))
	text += ", PublicKeyToken=" + cmp.Or(hex.EncodeToString(n.PublicKeyToken()), "null")
	if n.Flags.Has(AssemblyRetargetable) {
		text += ", Retargetable=Yes"
	}
	if n.Flags&AssemblyContentTypeMask == AssemblyWindowsRuntime {
		text += ", ContentType=WindowsRuntime"
	}
	return text
}

// In a display name, a backslash and a byte of nameEscapes stand for the same byte of nameSpecials.
const (
	nameSpecials = "\\,='\"\t\r\n"
	nameEscapes  = `\,='"trn`
)

func escapeNamePart(part string) string {
	var text strings.Builder
	for _, c := range []byte(part) {
		if i := strings.IndexByte(nameSpecials, c); i >= 0 {
			text.WriteByte('\\')
			c = nameEscapes[i]
		}
		text.WriteByte(c)
	}
	if part != strings.TrimSpace(part) || strings.ContainsAny(part, `'"`) {
		return `"` + text.String() + `"`
	}
	return text.String()
}
