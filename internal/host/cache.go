package host

import (
	"fmt"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A codeCache is where one runtime keeps compiled code. Its zero value keeps none.
type codeCache struct {
	cache  *codecache.Cache
	engine *engine.Engine
	// journal is nil unless the runtime runs a program.
	journal *codecache.Journal
	// expected is the length of that as it was read, or zero under a limit on memory.
	expected int
	// memory is the code that embedded runtimes share, or nil.
	memory    *codecache.Memory
	earlySave *time.Timer

	mu     sync.Mutex
	folder *codecache.Folder
}

// open gives the engine its store, if the configuration allows one. An embedded runtime has no main assembly.
func (c *codeCache) open(config Config, e *engine.Engine, assemblies *Assemblies, main *types.Assembly) {
	if !mayCache(config) {
		return
	}
	storage, build := c.openStorage(config)
	if storage == nil {
		return
	}
	isBuiltExecutable := config.Bundle != nil && config.Shared == nil && !config.IsBuilding
	c.cache = codecache.New(codecache.Config{
		Storage:    storage,
		IsReadOnly: isBuiltExecutable || config.Supplier != nil,
		Memory:     c.memory,
		Universe:   assemblies.universe,
		Locate:     func(name string) (string, bool) { return assemblies.locate(types.AssemblyName{Name: name}) },
		Compiler:   fmt.Sprint(build, e.Features(), assemblies.universe.HasVectors, unusualSettings(config.JIT)),
	})
	e.SetStore(c.cache)
	c.engine = e
	if main == nil || config.IsDebugged {
		return
	}
	e.SetProgram(main)
	if config.IsBuilding {
		e.WaitForHot()
	}
	c.journal = c.cache.OpenJournal(main.Name().Name)
	if config.MaxMemory == 0 {
		c.expected = c.journal.Len()
	}
	e.KeepJournal(c.journal, linksAhead(config))
}

// noteLoaded is told of each assembly that an embedding program loads. The first stands for the program.
func (c *codeCache) noteLoaded(a *types.Assembly) {
	if c.engine != nil {
		c.engine.SetProgram(a)
	}
}

// mayCache is false under a checker, since checked code refers to the checker's tables of one run.
func mayCache(config Config) bool {
	return config.NewChecker == nil && (config.JIT.IsUsual() || config.AlwaysCaches)
}

// unusualSettings describes the settings, unless they are the usual ones. That keeps the code of each kind apart.
func unusualSettings(config engine.Config) string {
	if config.IsUsual() {
		return ""
	}
	return fmt.Sprint(config.Tier, config.Disabled, config.Verify)
}

// openStorage returns where the code lies, or nil, and the build of vitro whose code to look for.
func (c *codeCache) openStorage(config Config) (_ codecache.Storage, build string) {
	build = BuildID()
	switch {
	case config.Supplier != nil:
		return config.Supplier, build
	case config.Shared != nil:
		layers := config.Shared.Code(config.CacheDir)
		c.memory = layers.Memory
		c.folder = layers.Folder
		return layers, build
	case config.Bundle != nil:
		return config.Bundle, config.Bundle.Build
	case config.CacheDir != "" && build != "":
		c.folder, _ = codecache.OpenFolder(config.CacheDir) // A folder that cannot be used only costs time.
	}
	if c.folder != nil {
		return c.folder, build
	}
	return nil, ""
}

// flushShared makes the code that other embedded runtimes have compiled available to this one.
func (c *codeCache) flushShared() {
	if c.memory != nil {
		c.memory.FlushAll()
	}
}

// expectsOther reports whether code that is in use was compiled against another assembly of a name.
func (c *codeCache) expectsOther(name string, module *metadata.Module) bool {
	return c.cache != nil && c.cache.ExpectsOther(name, module)
}

// save writes the code that has been compiled since it was last called.
func (c *codeCache) save() {
	if c.cache != nil {
		c.cache.Flush()
	}
	if c.journal != nil {
		c.journal.Flush()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.folder != nil {
		c.folder.Tidy()
	}
}

// scheduleSave saves once after start-up, since a program that runs for long is often ended by a signal.
func (c *codeCache) scheduleSave(rt *vm.Runtime) {
	const startUp = 10 * time.Second
	c.earlySave = time.AfterFunc(startUp, func() {
		defer rt.EndOnPanic()
		c.save()
	})
}

func (c *codeCache) cancelSave() {
	if c.earlySave != nil {
		c.earlySave.Stop()
	}
}

func (c *codeCache) close() error {
	if c.cache != nil {
		c.cache.Close()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	folder := c.folder
	c.folder = nil
	if folder == nil {
		return nil
	}
	folder.Tidy()
	return folder.Close()
}
