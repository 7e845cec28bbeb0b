package host

import (
	"fmt"
	"time"

	"github.com/vitro/vitro/internal/codecache"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/executable"
)

// BuildID identifies the vitro that is running. It is "" if the linker left no mark.
func BuildID() string {
	if notes := executable.BuildID(); notes != "" {
		return codecache.FingerprintOf([]byte(notes)).String()
	}
	return ""
}

// sealed is a store that takes no more code.
type sealed struct{ *codecache.Cache }

func (sealed) Save(ir.Entity, *code.Object, time.Duration) {}

// openCache gives the engine its store, if it can have one. A folder that cannot be used only costs time.
func (h *Host) openCache(config Config) {
	var shelf codecache.Shelf
	build := BuildID()
	switch {
	case !config.JIT.MayStore():
	case config.Bundle != nil:
		shelf, build = config.Bundle, config.Bundle.Build
	case config.CacheDir != "" && build != "":
		if h.folder, _ = codecache.OpenFolder(config.CacheDir); h.folder != nil {
			shelf = h.folder
		}
	}
	if shelf == nil {
		return
	}
	h.cache = codecache.New(codecache.Config{Shelf: shelf, Universe: h.Runtime.Universe, Locate: h.app.Resolve,
		Compiler: fmt.Sprint(build, h.Engine.Features(), h.Runtime.HasVectors)})
	if h.Engine.Store = h.cache; config.Bundle != nil && !config.IsBuilding {
		h.Engine.Store = sealed{h.cache}
	}
}

// SaveCode writes the code that has been compiled since it was last called.
func (h *Host) SaveCode() {
	if h.cache != nil {
		h.cache.Flush()
	}
	if h.folder != nil {
		h.folder.Tidy()
	}
}
