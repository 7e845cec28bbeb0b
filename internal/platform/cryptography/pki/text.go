package pki

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// Text describes an extension as .NET does on Linux, if it is of a common kind and well formed.
func (e *Extension) Text() (text string, ok bool) {
	const netscapeComment, listNumber = "2.16.840.1.113730.1.13", "2.5.29.20"
	r := &reader{e.Value, new(bool)}
	switch e.OID {
	case subjectAltName, issuerAltName:
		text = joinTexts(r.enter(asn1.SEQUENCE).generalNames(), ", ", Value.listedName)
	case basicConstraints:
		fields := r.enter(asn1.SEQUENCE)
		text = strings.ToUpper(fmt.Sprint("CA:", fields.optional(asn1.BOOLEAN).isTrue()))
		if fields.hasMore() {
			text += fmt.Sprint(", pathlen:", fields.number())
		}
	case keyUsage:
		text = bitsText(r.take(asn1.BIT_STRING), "Digital Signature", "Non Repudiation", "Key Encipherment", "Data Encipherment",
			"Key Agreement", "Certificate Sign", "CRL Sign", "Encipher Only", "Decipher Only")
	case netscapeType:
		text = bitsText(r.take(asn1.BIT_STRING), "SSL Client", "SSL Server", "S/MIME", "Object Signing", "Unused", "SSL CA",
			"S/MIME CA", "Object Signing CA")
	case extendedKeyUsage:
		text = joinTexts(r.oids(), ", ", OID.longText)
	case subjectKeyID:
		text = hexText(r.take(asn1.OCTET_STRING).Body)
	case authorityKeyID:
		text = r.authorityID().text()
	case authorityAccess:
		text = r.lines(func(fields *reader) string { return fields.oid().longText() + " - " + fields.next().listedName() })
	case revocationPoints:
		text = joinTexts(r.revocationPoints(), "\n", func(point revocationPoint) string {
			return "Full Name:\n  " + joinTexts(point.names, "\n  ", Value.printedName)
		})
	case certificatePolicies:
		text = r.lines(policyText)
	case nameConstraints:
		permitted, excluded := r.nameConstraints()
		text = strings.Trim(subtreesText("Permitted", permitted)+subtreesText("Excluded", excluded), "\n")
	case listNumber, inhibitAnyPolicy:
		text = r.number().String()
	case netscapeComment:
		text = r.take(asn1.IA5String).text()
	default:
		return "", false
	}
	return text, r.err() == nil
}

func joinTexts[T any](items []T, separator string, text func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, separator)
}

// lines gives a line to each sequence in a sequence.
func (r *reader) lines(text func(fields *reader) string) string {
	var lines []string
	for list := r.enter(asn1.SEQUENCE); list.hasMore(); {
		lines = append(lines, text(list.enter(asn1.SEQUENCE)))
	}
	return strings.Join(lines, "\n")
}

func hexText(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":") }

func bitsText(bits Value, names ...string) string {
	var set []string
	for i, name := range names {
		if bits.hasBit(i) {
			set = append(set, name)
		}
	}
	return strings.Join(set, ", ")
}

func (id authorityID) text() string {
	if id.issuers == nil && !id.serial.exists() {
		return hexText(id.key.Body)
	}
	var lines []string
	if id.key.exists() {
		lines = append(lines, "keyid:"+hexText(id.key.Body))
	}
	if id.issuers != nil {
		lines = append(lines, joinTexts(id.issuers, "\n", Value.listedName))
	}
	if id.serial.exists() {
		lines = append(lines, "serial:"+cmp.Or(hexText(id.serial.integer().Bytes()), "00"))
	}
	return strings.Join(lines, "\n")
}

func policyText(fields *reader) string {
	const statement, notice = "1.3.6.1.5.5.7.2.1", "1.3.6.1.5.5.7.2.2"
	text := "Policy: " + fields.oid().longText()
	if !fields.hasMore() {
		return text
	}
	return text + "\n" + fields.lines(func(qualifier *reader) string {
		switch oid := qualifier.oid(); oid {
		case statement:
			return "  CPS: " + qualifier.next().text()
		case notice:
			parts := qualifier.enter(asn1.SEQUENCE)
			if parts.optional(asn1.SEQUENCE); !parts.hasMore() {
				return "  User Notice:"
			}
			return "  User Notice:\n    Explicit Text: " + parts.next().text()
		default:
			return "    Unknown Qualifier: " + oid.longText()
		}
	})
}

func subtreesText(title string, trees []subtree) string {
	if trees == nil {
		return ""
	}
	return "\n" + title + ":\n  " + joinTexts(trees, "\n  ", func(tree subtree) string {
		if half := len(tree.base.Body) / 2; tree.base.Tag == addressName {
			return "IP:" + addressText(tree.base.Body[:half]) + "/" + addressText(tree.base.Body[half:])
		}
		return tree.base.printedName()
	})
}

func addressText(raw []byte) string {
	switch address, ok := netip.AddrFromSlice(raw); {
	case !ok:
		return fmt.Sprintf("<invalid length=%d>", len(raw))
	case address.Is4():
		return address.String()
	}
	var groups []string
	for i := 0; i < len(raw); i += 2 {
		groups = append(groups, fmt.Sprintf("%X", int(raw[i])<<8|int(raw[i+1])))
	}
	return strings.Join(groups, ":")
}

// printedName is a general name on a line of its own.
func (v Value) printedName() string {
	if v.Tag != directoryName {
		return v.listedName()
	}
	return "DirName:" + strings.TrimLeft(v.directory().text(", ", " + ", " = "), ", ")
}

// listedName is a general name as one of several.
func (v Value) listedName() string {
	switch v.Tag {
	case emailName:
		return "email:" + v.text()
	case dnsName:
		return "DNS:" + v.text()
	case uriName:
		return "URI:" + v.text()
	case addressName:
		return "IP Address:" + addressText(v.Body)
	case directoryName:
		return "DirName:" + escaped(v.directory().text("/", "+", "="))
	case registeredID:
		return "Registered ID:" + v.oid().longText()
	case otherName:
		switch oid, value := v.other(); {
		case oid == principal:
			return "othername: UPN::" + value.text()
		case value.Tag == asn1.UTF8String || value.Tag == asn1.IA5String:
			return "othername: " + oid.longText() + "::" + value.text()
		default:
			return "othername: " + oid.longText() + "::<unsupported>"
		}
	}
	return "<unsupported>"
}

func escaped(text string) string {
	return joinTexts([]byte(text), "", func(c byte) string {
		if c < ' ' || c > '~' {
			return fmt.Sprintf(`\x%02X`, c)
		}
		return string(c)
	})
}

func (n Name) text(beforeLevel, withinLevel, equals string) string {
	return joinTexts(n.attributes, "", func(a attribute) string {
		if a.isJoined {
			return withinLevel + a.kind.shortText() + equals + a.value.text()
		}
		return beforeLevel + a.kind.shortText() + equals + a.value.text()
	})
}
