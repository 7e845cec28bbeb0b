package pki

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// These extensions are only ever described.
const (
	keyUsagePeriod    OID = "2.5.29.16"
	listNumber        OID = "2.5.29.20"
	revocationReason  OID = "2.5.29.21"
	baseListNumber    OID = "2.5.29.27"
	entryIssuer       OID = "2.5.29.29"
	freshestList      OID = "2.5.29.46"
	subjectAccess     OID = "1.3.6.1.5.5.7.1.11"
	tlsFeatures       OID = "1.3.6.1.5.5.7.1.24"
	earlyTimestamps   OID = "1.3.6.1.4.1.11129.2.4.2"
	poison            OID = "1.3.6.1.4.1.11129.2.4.3"
	timestamps        OID = "1.3.6.1.4.1.11129.2.4.5"
	netscapeExtension OID = "2.16.840.1.113730.1."
)

// undescribed has the short names of the other extensions that OpenSSL describes.
var undescribed = []string{
	"issuingDistributionPoint", "proxyCertInfo", "sbgp-ipAddrBlock", "sbgp-autonomousSysNum", "SXNetID", "x509ExtAdmission",
	"subjectSignTool", "issuerSignTool", "CrlID", "acceptableResponses", "serviceLocator",
}

var errUnknownExtension = errors.New("unknown extension")

// Text describes an extension as .NET does on Linux. The error is [errors.ErrUnsupported] if only .NET has a description.
func (e *Extension) Text() (text string, err error) {
	r := &reader{e.Value, new(bool)}
	switch e.OID {
	case subjectAltName, issuerAltName, entryIssuer:
		text = cmp.Or(joinTexts(r.enter(asn1.SEQUENCE).generalNames(), ", ", Value.listedName), emptyList)
	case basicConstraints:
		fields := r.enter(asn1.SEQUENCE)
		text = strings.ToUpper(fmt.Sprint("CA:", fields.optional(asn1.BOOLEAN).isTrue()))
		if fields.hasMore() {
			text += ", pathlen:" + numberText(fields.number())
		}
	case keyUsage:
		text = r.flagsText("Digital Signature", "Non Repudiation", "Key Encipherment", "Data Encipherment",
			"Key Agreement", "Certificate Sign", "CRL Sign", "Encipher Only", "Decipher Only")
	case netscapeType:
		text = r.flagsText("SSL Client", "SSL Server", "S/MIME", "Object Signing", "Unused", "SSL CA", "S/MIME CA", "Object Signing CA")
	case extendedKeyUsage:
		text = r.filled(joinTexts(r.oids(), ", ", OID.longText))
	case subjectKeyID:
		text = hexText(r.take(asn1.OCTET_STRING).Body)
	case authorityKeyID:
		text = r.filled(r.authorityID().text())
	case authorityAccess, subjectAccess:
		text = cmp.Or(r.lines(accessText), emptyList)
	case revocationPoints, freshestList:
		text = r.lines(pointText)
	case certificatePolicies:
		text = r.lines(policyText)
	case nameConstraints:
		permitted, excluded := r.nameConstraints()
		text = strings.Trim(subtreesText("Permitted", permitted)+subtreesText("Excluded", excluded), "\n")
	case policyMappings:
		text = r.filled(strings.Join(r.texts(mappingText), ", "))
	case policyConstraints:
		text = policyLimitsText(r.enter(asn1.SEQUENCE))
	case listNumber, baseListNumber, inhibitAnyPolicy:
		text = numberText(r.number())
	case revocationReason:
		text = namedNumber(r.take(asn1.ENUM), reasonNames)
	case keyUsagePeriod:
		text = periodText(r.enter(asn1.SEQUENCE))
	case tlsFeatures:
		text = featuresText(r.enter(asn1.SEQUENCE))
	case earlyTimestamps, timestamps:
		text = r.timestampsText()
	case ocspNoCheck:
		r.take(asn1.NULL)
	case poison:
		r.take(asn1.NULL)
		text = "NULL"
	case netscapeExtension + "2", netscapeExtension + "3", netscapeExtension + "4", netscapeExtension + "7", netscapeExtension + "8",
		netscapeExtension + "12", netscapeExtension + "13":
		text = r.filled(r.take(asn1.IA5String).text())
	default:
		if slices.Contains(undescribed, e.OID.shortText()) {
			return "", errors.ErrUnsupported
		}
		return "", errUnknownExtension
	}
	return text, r.err()
}

const emptyList = "<EMPTY>\n"

// filled fails for a text that is empty.
func (r *reader) filled(text string) string {
	if text == "" {
		r.fail()
	}
	return text
}

func joinTexts[T any](items []T, separator string, text func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, separator)
}

// texts describes each sequence in a sequence.
func (r *reader) texts(text func(fields *reader) string) (all []string) {
	for list := r.enter(asn1.SEQUENCE); list.hasMore(); {
		all = append(all, text(list.enter(asn1.SEQUENCE)))
	}
	return all
}

func (r *reader) lines(text func(fields *reader) string) string {
	return strings.Join(r.texts(text), "\n")
}

// numberText gives large numbers in hexadecimal.
func numberText(n *big.Int) string {
	const fewestHexadecimalBits = 128
	if n.BitLen() < fewestHexadecimalBits {
		return n.String()
	}
	if n.Sign() < 0 {
		return fmt.Sprintf("-0x%X", n.Bytes())
	}
	return fmt.Sprintf("0x%X", n.Bytes())
}

var (
	reasonNames = map[string]string{
		"0": "Unspecified", "1": "Key Compromise", "2": "CA Compromise", "3": "Affiliation Changed", "4": "Superseded",
		"5": "Cessation Of Operation", "6": "Certificate Hold", "8": "Remove From CRL", "9": "Privilege Withdrawn", "10": "AA Compromise",
	}
	featureNames = map[string]string{"5": "status_request", "17": "status_request_v2"}
)

func namedNumber(number Value, names map[string]string) string {
	text := numberText(number.integer())
	return cmp.Or(names[text], text)
}

func featuresText(list *reader) string {
	var features []Value
	for list.hasMore() {
		features = append(features, list.take(asn1.INTEGER))
	}
	return list.filled(joinTexts(features, ", ", func(feature Value) string { return namedNumber(feature, featureNames) }))
}

func (r *reader) timeText(v Value) string {
	moment, err := v.time()
	if err != nil {
		r.fail()
	}
	return moment.Format("Jan _2 15:04:05.999999999 2006 GMT")
}

func periodText(fields *reader) string {
	start := fields.optional(implicit + 0)
	end := fields.optional(implicit + 1)
	fields.end()
	var parts []string
	if start.exists() {
		parts = append(parts, "Not Before: "+fields.timeText(start))
	}
	if end.exists() {
		parts = append(parts, "Not After: "+fields.timeText(end))
	}
	return strings.Join(parts, ", ")
}

func accessText(fields *reader) string {
	return fields.oid().longText() + " - " + fields.next().listedName()
}

func mappingText(fields *reader) string {
	return fields.oid().longText() + ":" + fields.oid().longText()
}

func policyLimitsText(fields *reader) string {
	explicitAfter := fields.optional(implicit + 0)
	unmappedAfter := fields.optional(implicit + 1)
	fields.end()
	var parts []string
	if explicitAfter.exists() {
		parts = append(parts, "Require Explicit Policy:"+numberText(explicitAfter.integer()))
	}
	if unmappedAfter.exists() {
		parts = append(parts, "Inhibit Policy Mapping:"+numberText(unmappedAfter.integer()))
	}
	return fields.filled(strings.Join(parts, ", "))
}

// pointText runs some of its parts together, as OpenSSL 3.0 does.
func pointText(fields *reader) (text string) {
	place := fields.optional(explicit + 0).inner()
	reasons := fields.optional(implicit + 1)
	issuer := fields.optional(explicit + 2)
	fields.end()
	namesText := func(names Value) string {
		return joinTexts(fields.within(names).generalNames(), "\n", func(name Value) string { return "  " + name.printedName() })
	}
	if place.Tag == explicit+0 {
		text = "Full Name:\n" + namesText(place)
	} else if place.exists() {
		name := &reader{encode(asn1.SEQUENCE, encode(asn1.SET, place.Body)), fields.isMalformed}
		text = "Relative Name:\n  " + name.name().printed() + "\n"
	}
	if reasons.exists() {
		names := bitsText(reasons, "Unused", "Key Compromise", "CA Compromise", "Affiliation Changed", "Superseded",
			"Cessation Of Operation", "Certificate Hold", "Privilege Withdrawn", "AA Compromise")
		text += "Reasons:\n  " + cmp.Or(names, "<EMPTY>") + "\n"
	}
	if issuer.exists() {
		text += "CRL Issuer:\n" + namesText(issuer)
	}
	return text
}

func hexText(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":") }

func (r *reader) flagsText(names ...string) string {
	return r.filled(bitsText(r.take(asn1.BIT_STRING), names...))
}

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
			return "  User Notice:\n" + noticeText(qualifier.enter(asn1.SEQUENCE))
		default:
			return "    Unknown Qualifier: " + oid.longText()
		}
	})
}

func noticeText(parts *reader) string {
	// The bytes of these strings are not decoded, and end at the first zero, which most BMPStrings start with.
	raw := func(v Value) string {
		text, _, _ := strings.Cut(string(v.Body), "\x00")
		return text
	}
	var lines []string
	if reference := parts.within(parts.optional(asn1.SEQUENCE)); reference.hasMore() {
		lines = append(lines, "    Organization: "+raw(reference.next()))
		var numbers []string
		for list := reference.enter(asn1.SEQUENCE); list.hasMore(); {
			numbers = append(numbers, numberText(list.number()))
		}
		title := "    Number: "
		if len(numbers) > 1 {
			title = "    Numbers: "
		}
		lines = append(lines, title+strings.Join(numbers, ", "))
	}
	if parts.hasMore() {
		lines = append(lines, "    Explicit Text: "+raw(parts.next()))
	}
	return strings.Join(lines, "\n")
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
