package host

import (
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/typesys/types"
)

// BuildID identifies the vitro that is running. A published version is the same in every program that it is part of.
// It is "" if the linker left no mark.
var BuildID = sync.OnceValue(func() string {
	const module = "github.com/vitro/vitro"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Sum != "" {
				return codecache.FingerprintOf([]byte(m.Sum)).String()
			}
		}
	}
	if notes := selfimage.BuildID(); notes != "" {
		return codecache.FingerprintOf([]byte(notes)).String()
	}
	return ""
})

// sealed is a store that takes no more code.
type sealed struct{ *codecache.Cache }

func (sealed) Save(ir.Entity, *code.Object, time.Duration) {}

// openCache gives the engine its store, if it can have one. A folder that cannot be used only costs time.
func (h *Host) openCache(config Config) {
	if h.checker != nil {
		return // Checked code names the checker's tables of this run.
	}
	var storage codecache.Storage
	build := BuildID()
	mode := "" // keeps code that was compiled under other settings apart from the usual code
	if jit := config.JIT; !jit.IsUsual() {
		if !config.AlwaysCaches {
			return
		}
		mode = fmt.Sprint(jit.Tier, jit.Disabled, jit.Verify)
	}
	if config.CacheDir != "" && build != "" {
		h.folder, _ = codecache.OpenFolder(config.CacheDir)
	}
	switch {
	case h.shared != nil:
		h.memory = h.shared.memory(config.CacheDir)
		stack := codecache.Layers{Memory: h.memory, Folder: h.folder}
		if config.Bundle != nil {
			stack.Bundled = config.Bundle
		}
		storage = stack
		h.memory.FlushAll()
	case config.Bundle != nil:
		storage, build = config.Bundle, config.Bundle.Build
	case h.folder != nil:
		storage = h.folder
	default:
		return
	}
	h.cache = codecache.New(codecache.Config{Storage: storage, Memory: h.memory, Universe: h.universe,
		Locate:   func(name string) (string, bool) { return h.locate(types.AssemblyName{Name: name}) },
		Compiler: fmt.Sprint(build, h.Engine.Features(), h.Runtime.Types.HasVectors, mode)})
	h.Engine.SetStore(h.cache)
	if config.Bundle != nil && h.shared == nil && !config.IsBuilding {
		h.Engine.SetStore(sealed{h.cache})
	}
}

// SaveCode writes the code that has been compiled since it was last called.
func (h *Host) SaveCode() {
	if h.cache != nil {
		h.cache.Flush()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.folder != nil {
		h.folder.Tidy()
	}
}

func (h *Host) closeCache() error {
	if h.cache != nil {
		h.cache.Close()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	folder := h.folder
	h.folder = nil
	if folder == nil {
		return nil
	}
	folder.Tidy()
	return folder.Close()
}
