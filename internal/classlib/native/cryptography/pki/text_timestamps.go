package pki

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// timestampsText describes a list of RFC 6962's signed certificate timestamps, which has the encoding of TLS.
func (r *reader) timestampsText() string {
	var list, one cryptobyte.String
	whole := cryptobyte.String(r.take(asn1.OCTET_STRING).Body)
	if !whole.ReadUint16LengthPrefixed(&list) || !whole.Empty() {
		r.fail()
	}
	var texts []string
	for !list.Empty() {
		if !list.ReadUint16LengthPrefixed(&one) || one.Empty() {
			r.fail()
			break
		}
		texts = append(texts, "Signed Certificate Timestamp:\n    Version   : "+r.timestampText(one))
	}
	return strings.Join(texts, "\n")
}

const timestampIndent = "\n                "

var timestampAlgorithms = map[string]string{"0401": "sha256WithRSAEncryption", "0403": "ecdsa-with-SHA256"}

func (r *reader) timestampText(fields cryptobyte.String) string {
	const firstVersion, logIDSize, algorithmSize = 0, 32, 2
	if fields[0] != firstVersion {
		return "unknown" + timestampIndent + hexBlock(fields)
	}
	var (
		log, algorithm        []byte
		milliseconds          uint64
		extensions, signature cryptobyte.String
	)
	isWhole := fields.Skip(1) && fields.ReadBytes(&log, logIDSize) && fields.ReadUint64(&milliseconds) &&
		fields.ReadUint16LengthPrefixed(&extensions) && fields.ReadBytes(&algorithm, algorithmSize) &&
		fields.ReadUint16LengthPrefixed(&signature)
	if !isWhole {
		r.fail()
	}
	code := strings.ReplaceAll(hexText(algorithm), ":", "")
	return "v1 (0x0)" +
		"\n    Log ID    : " + hexBlock(log) +
		"\n    Timestamp : " + time.UnixMilli(int64(milliseconds)).UTC().Format("Jan _2 15:04:05.000 2006 GMT") +
		"\n    Extensions: " + cmp.Or(hexBlock(extensions), "none") +
		"\n    Signature : " + cmp.Or(timestampAlgorithms[code], code) + timestampIndent + hexBlock(signature)
}

func hexBlock(data []byte) string {
	const bytesInLine = 16
	return joinTexts(slices.Collect(slices.Chunk(data, bytesInLine)), ":"+timestampIndent, hexText)
}
