package mem_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

func residentAt(at mem.Addr) mem.Size {
	for _, m := range linux.Mappings() {
		if mem.Addr(m.Start) == at {
			return mem.Size(m.Resident)
		}
	}
	return 0
}

func TestTrimmingKeepsTheContent(t *testing.T) {
	want := bytes.Repeat([]byte("0123456789"), 10_000)
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, want, 0o600); err != nil {
		t.Fatal(err)
	}
	opened, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close() //nolint:errcheck // It is only read.
	file, err := mem.MapFile(int(opened.Fd()), mem.Len(want), linux.ReadWrite)
	if err != nil {
		t.Fatal(err)
	}
	// The last page, two that a write spans, and the first.
	for _, offset := range []mem.Offset{mem.Offset(len(want) - 2), mem.Offset(5*mem.PageSize - 1), 0} {
		file.Keep(file.Sub(offset, 2))
		mem.Put(file.Base.Add(offset), "ab")
		copy(want[offset:], "ab")
	}
	for range 2 {
		if !bytes.Equal(file.Bytes(), want) {
			t.Error("the content has changed")
		}
		mem.TrimFiles()
		if got := residentAt(file.Base); got != 4*mem.PageSize {
			t.Errorf("%d bytes are resident, want the four pages that were written", got)
		}
	}
	if mem.FileAt(file.End()-1) != file {
		t.Error("the file is not found by its last byte")
	}
	if err := file.Release(); err != nil || mem.FileAt(file.Base) != nil {
		t.Errorf("the file is still listed, or its release failed: %v", err)
	}
}
