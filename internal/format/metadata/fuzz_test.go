package metadata_test

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// readAll touches every type with its members, and returns how many methods it saw.
func readAll(m *metadata.Module) (methods int, err error) {
	defer metadata.Recover(&err)
	m.Assembly()
	for class := range m.Rows(metadata.TableTypeDef).All() {
		m.FindType(m.TypeName(class))
		m.FindAttribute(class, "System", "FlagsAttribute")
		m.NestedTypes(class)
		for field := range m.Fields(class).All() {
			if _, err := metadata.ParseFieldSig(m.Field(field).Signature); err != nil {
				return 0, err
			}
		}
		for method := range m.Methods(class).All() {
			if _, err := metadata.ParseMethodSig(m.MethodDef(method).Signature); err != nil {
				return 0, err
			}
			if m.Owner(method) == class {
				methods++
			}
		}
	}
	return methods, nil
}

func TestReadsCoreLib(t *testing.T) {
	m, err := metadata.Open(sdktest.Framework(t).CoreLib())
	if err != nil {
		t.Fatal(err)
	}
	if methods, err := readAll(m); err != nil || methods != m.RowCount(metadata.TableMethodDef) {
		t.Errorf("read %d of %d methods: %v", methods, m.RowCount(metadata.TableMethodDef), err)
	}
}

func TestRefusesDeepSignatures(t *testing.T) {
	nested := func(depth int) error {
		_, err := metadata.ParseTypeSpec(append(bytes.Repeat([]byte{byte(metadata.ElementSZArray)}, depth), byte(metadata.ElementI4)))
		return err
	}
	var malformed *metadata.FormatError
	if err := nested(metadata.MaxSignatureDepth - 1); err != nil {
		t.Errorf("within the limit: %v", err)
	}
	if err := nested(1 << 24); !errors.As(err, &malformed) {
		t.Errorf("past the limit: got %v", err)
	}
}

// FuzzOpen passes if nothing but an error comes of any bytes.
func FuzzOpen(f *testing.F) {
	const source = "[System.Flags] enum E { A } class C<T> { T[] f; class N { } void M<U>(ref U u) { } }"
	seed, err := os.ReadFile(sdktest.Library(f, "Seed", source))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, image []byte) {
		if m, err := metadata.OpenBytes(image); err == nil {
			_, _ = readAll(m)
			if err := m.Close(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
