package pki

import (
	"errors"
	"testing"
)

func TestExtensionsThatOnlyOpenSSLDescribesAreUnsupported(t *testing.T) {
	for _, name := range undescribed {
		oid, _ := OIDNamed(name)
		if _, err := (&Extension{OID: oid}).Text(); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v, want %v", name, err, errors.ErrUnsupported)
		}
	}
}
