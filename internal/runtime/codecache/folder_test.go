package codecache_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/runtime/codecache"
)

func openFolder(t *testing.T) (*codecache.Folder, func(codecache.Fingerprint) string) {
	dir := filepath.Join(t.TempDir(), "cache")
	folder, err := codecache.OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	return folder, func(name codecache.Fingerprint) string { return filepath.Join(dir, codecache.Subfolder, name.String()) }
}

func TestTidyDropsWhatWasUsedLongestAgo(t *testing.T) {
	const size, count = 1 << 20, 8
	folder, pathOf := openFolder(t)
	folder.Limit = 4 * size
	for i := range byte(count) {
		name := codecache.Fingerprint{i}
		when := time.Now().AddDate(0, 0, int(i)-count)
		folder.Write(name, make([]byte, size))
		if err := os.Chtimes(pathOf(name), when, when); err != nil {
			t.Fatal(err)
		}
	}
	folder.Read(codecache.Fingerprint{0})
	folder.Tidy()
	for i := range byte(count) {
		isKept := folder.Read(codecache.Fingerprint{i}) != nil
		want := i == 0 || i >= count-2
		if isKept != want {
			t.Errorf("pack %d: kept is %t, want %t", i, isKept, want)
		}
	}
}

func TestPackThatOthersCanWriteIsNotRead(t *testing.T) {
	folder, pathOf := openFolder(t)
	name := codecache.Fingerprint{1}
	folder.Write(name, []byte("co"), []byte("de"))
	if string(folder.Read(name)) != "code" {
		t.Fatal("the pack was not stored")
	}
	if err := os.Chmod(pathOf(name), 0o620); err != nil {
		t.Fatal(err)
	}
	if folder.Read(name) != nil {
		t.Error("it was read")
	}
}
