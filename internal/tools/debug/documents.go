package debug

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
)

// A document is a source file, by the path that it was compiled at.
type document struct {
	module *module
	path   string
}

// isAt takes a path that is absolute, or else only the end of one. A file that was compiled elsewhere is known by its name and content.
func (d document) isAt(path string) bool {
	compiled := strings.ReplaceAll(d.path, `\`, "/")
	switch {
	case d.path == path:
		return true
	case !filepath.IsAbs(path):
		return strings.HasSuffix("/"+compiled, "/"+filepath.Clean(path))
	case filepath.Base(compiled) != filepath.Base(path):
		return false
	}
	original, err := os.Stat(d.path)
	if err != nil {
		return d.hasContentOf(path)
	}
	other, err := os.Stat(path)
	return err == nil && os.SameFile(original, other) || !filepath.IsAbs(d.path) && d.hasContentOf(path)
}

func (d document) hasContentOf(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := os.ReadFile(path)
	sum := sha256.Sum256(content)
	return err == nil && bytes.Equal(sum[:], d.module.checksums[d.path])
}
