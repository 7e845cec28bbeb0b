package pki

import (
	"fmt"
	"net/netip"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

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

// otherKinds has the kinds of otherName that have a label of their own.
var otherKinds = map[OID]string{
	principal: "UPN", "1.3.6.1.5.5.7.8.5": "XmppAddr", "1.3.6.1.5.5.7.8.7": "SRVName", "1.3.6.1.5.5.7.8.8": "NAIRealm",
	"1.3.6.1.5.5.7.8.9": "SmtpUTF8Mailbox",
}

// printedName is a general name on a line of its own.
func (v Value) printedName() string {
	switch v.Tag {
	case directoryName:
		return "DirName:" + v.directory().printed()
	case otherName:
		if oid, value := v.other(); otherKinds[oid] != "" {
			return "othername:" + otherKinds[oid] + ":" + value.text()
		}
		return "othername:<unsupported>"
	}
	return v.listedName()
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
		return "DirName:" + v.directory().listed()
	case registeredID:
		return "Registered ID:" + v.oid().longText()
	case otherName:
		switch oid, value := v.other(); {
		case otherKinds[oid] != "":
			return "othername: " + otherKinds[oid] + "::" + value.text()
		case value.Tag == asn1.UTF8String || value.Tag == asn1.IA5String:
			return "othername: " + oid.longText() + "::" + value.text()
		default:
			return "othername: " + oid.longText() + "::<unsupported>"
		}
	case x400Name:
		return "X400Name:<unsupported>"
	}
	return "EdiPartyName:<unsupported>"
}

// escaped puts a backslash before some characters, and writes those that are not printable ASCII in a format.
func escaped(text, special, format string) string {
	return joinTexts([]byte(text), "", func(c byte) string {
		if c < ' ' || c > '~' {
			return fmt.Sprintf(format, c)
		}
		if strings.IndexByte(special, c) >= 0 {
			return `\` + string(c)
		}
		return string(c)
	})
}

// listed has as many of the attributes as fit in OpenSSL's buffer.
func (n Name) listed() (text string) {
	const longest = 255
	for _, a := range n.attributes {
		separator := "/"
		if a.isJoined {
			separator = "+"
		}
		part := separator + a.kind.shortText() + "=" + escaped(string(a.value.Body), "/+", `\x%02X`)
		if len(text)+len(part) > longest {
			break
		}
		text += part
	}
	return text
}

func (n Name) printed() string {
	text := joinTexts(n.attributes, "", func(a attribute) string {
		value := escaped(a.value.text(), `"\`, `\%02X`)
		if strings.ContainsAny(value, ",+<>;") || strings.HasPrefix(value, "#") || strings.Trim(value, " ") != value {
			value = `"` + value + `"`
		}
		if a.isJoined {
			return " + " + a.kind.shortText() + " = " + value
		}
		return ", " + a.kind.shortText() + " = " + value
	})
	return strings.TrimPrefix(text, ", ")
}
