package types_test

import (
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/testing/typestest"
)

func TestWrittenDataOutlastsTrimming(t *testing.T) {
	var written [][]byte
	for _, f := range typestest.New(t).CoreLib.FindType("<PrivateImplementationDetails>").Fields() {
		if data := f.Data(); data != nil {
			data[len(data)-1] = 0xA5
			written = append(written, data)
		}
	}
	if len(written) == 0 {
		t.Fatal("CoreLib has no fields with data")
	}
	mem.TrimFiles()
	for i, data := range written {
		if data[len(data)-1] != 0xA5 {
			t.Fatalf("what was written to field %d is lost", i)
		}
	}
}
