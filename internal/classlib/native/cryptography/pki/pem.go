package pki

import (
	"bytes"
	"encoding/pem"
	"slices"
)

// NextPEM returns the first block that has one of the labels, or nil, and the text after it.
func NextPEM(text []byte, labels ...string) (der, rest []byte) {
	for {
		block, after := pem.Decode(bytes.TrimPrefix(text, []byte("\uFEFF")))
		text = after
		if block == nil {
			return nil, nil
		}
		if slices.Contains(labels, block.Type) {
			return block.Bytes, text
		}
	}
}
