package build

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/dotnet/standin"
	"github.com/vitro/vitro/internal/host/bundle"
)

// Which files belong to a program depends on what is known of its folder:
//
//   - One that the SDK has just published holds nothing else.
//   - An output folder of the SDK's, known by the program's deps.json, may have gained things since. All is taken but what looks private.
//   - Any other folder may hold anything. Only native libraries are taken, and the settings and pages of a program that reads such.

// A reason says why files were left out.
type reason string

const (
	excluded     reason = "as --exclude says"
	notNeeded    reason = "as vitro has no use for them"
	otherSystem  reason = "as they are for other systems"
	otherBuild   reason = "as they are other builds"
	notAFile     reason = "as they are no files, or empty folders"
	leadsOut     reason = "as they are links out of the program's folder (--content adds one)"
	mayBePrivate reason = "as they may be private (--content adds one)"
	merelyBeside reason = "as they only lie in the same folder (--content adds one)"
)

// A chooser decides which files a program takes along, besides its assemblies.
type chooser struct {
	config  Config
	program *gatherer
	// files has the path on disk of each, by its path from the program's folder.
	files   map[string]string
	leftOut map[reason][]string
	// settings is the text of the program's settings files.
	settings string
}

func (c Config) chooseContent(g *gatherer) (*chooser, error) {
	for _, pattern := range c.Exclude {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("--exclude %s: %w", pattern, err)
		}
	}
	ch := &chooser{config: c, program: g, files: map[string]string{}, leftOut: map[reason][]string{}}
	ch.settings = settingsIn(c.App.BaseDir, g.Bundle)
	isOutput := ch.isInOutputFolder()
	isMixed := c.Source == "" && !isOutput
	var err error
	switch {
	case isOutput:
		err = ch.takeFolder(c.App.BaseDir, "")
	case isMixed:
		err = ch.takeFromMixedFolder()
	}
	if err != nil {
		return nil, err
	}
	for _, step := range []func() error{ch.takeUnpacked, ch.takeNativeAssets, ch.takeStaticAssets, ch.takeNamed} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	switch {
	case isMixed:
		ch.nameNeighbours(c.App.BaseDir)
	case c.isFromOneFile():
		ch.nameNeighbours(filepath.Dir(c.Source))
	}
	return ch, nil
}

// isInOutputFolder reports whether the program's folder is one that the SDK filled.
func (ch *chooser) isInOutputFolder() bool {
	a := ch.config.App
	switch {
	case ch.config.IsPublished:
		return true
	case ch.config.Source != "" || hasOtherUses(a.BaseDir):
		return false
	case a.SingleFile == nil || a.SingleFile.RunsUnpacked:
		return ch.program.hasManifest()
	}
	// A single file has its manifest inside. These are what a publish leaves beside it.
	stem := filepath.Join(a.BaseDir, simpleName(a.Main))
	return sdk.CheckFile(stem+".pdb") == nil || sdk.CheckFile(stem+endpointsEnding) == nil
}

// takeUnpacked adds the files that a single file has inside.
func (ch *chooser) takeUnpacked() error {
	if single := ch.config.App.SingleFile; single != nil {
		return ch.takeFolder(single.Dir, "")
	}
	return nil
}

func (ch *chooser) leaveOut(why reason, name string) {
	if !slices.Contains(ch.leftOut[why], name) {
		ch.leftOut[why] = append(ch.leftOut[why], name)
	}
}

// take adds a file under a name, unless the user has excluded that or a folder above it.
func (ch *chooser) take(name, file string) {
	for part := name; part != "."; part = path.Dir(part) {
		if ch.isExcluded(part) {
			ch.leaveOut(excluded, part)
			return
		}
	}
	ch.files[name] = file
}

func (ch *chooser) isExcluded(name string) bool {
	return slices.ContainsFunc(ch.config.Exclude, func(pattern string) bool {
		fitsPath, _ := path.Match(path.Clean(pattern), name) // The patterns have been checked.
		fitsName, _ := path.Match(path.Clean(pattern), path.Base(name))
		return fitsPath || fitsName
	})
}

// takeFolder adds what belongs to the program in a folder, whose path from the program's own is given.
func (ch *chooser) takeFolder(dir, within string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return sdk.FileError(dir, err)
	}
	if len(entries) == 0 && within != "" {
		ch.leaveOut(notAFile, within+"/")
	}
	for _, entry := range entries {
		if err := ch.takeEntry(filepath.Join(dir, entry.Name()), path.Join(within, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func (ch *chooser) takeEntry(file, name string, entry fs.DirEntry) error {
	if ch.isAccountedFor(file, name) {
		return nil
	}
	switch why := ch.objection(file, name, entry); {
	case why != "":
		ch.leaveOut(why, withSlash(name, entry))
	case entry.IsDir():
		return ch.takeFolder(file, name)
	default:
		ch.take(name, file)
	}
	return nil
}

func withSlash(name string, entry fs.DirEntry) string {
	if entry.IsDir() {
		return name + "/"
	}
	return name
}

// isAccountedFor reports whether a file needs no mention: it is vitro's own, or the bundle has it in some form.
func (ch *chooser) isAccountedFor(file, name string) bool {
	g := ch.program
	switch file {
	case ch.config.Output, g.besideMain(".runtimeconfig.json"), g.besideMain(".runtimeconfig.dev.json"), g.besideMain(staticAssetsEnding):
		return true
	}
	isSingleFile := g.source.SingleFile != nil && file == g.source.SingleFile.Path
	isStandIn := filepath.Ext(file) == standin.Extension && app.IsExecutable(file)
	// An assembly for this system moves from under runtimes/ to the top.
	hasMoved := g.origins[bundle.AppDir+"/"+path.Base(name)] == file
	// A self-contained program has a copy of each of the class library's assemblies.
	shared, isKnown := g.source.Resolve(simpleName(name))
	isCopy := isKnown && name == filepath.Base(shared) && !isOwn(g.pathOf(shared))
	return g.has(name) || isSingleFile || isStandIn || hasMoved || isCopy
}

// objection says why an entry of a folder that is the program's does not go along, or returns "".
func (ch *chooser) objection(file, name string, entry fs.DirEntry) reason {
	info, err := os.Stat(file)
	isLink := entry.Type() == fs.ModeSymlink
	switch {
	case ch.isExcluded(name):
		return excluded
	case isLink && err == nil && (info.IsDir() || !isNativeLibrary(name) && !isInside(ch.config.App.BaseDir, file)):
		return leadsOut
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		return notAFile
	case isForOtherSystem(file):
		return otherSystem
	case ch.isOtherBuild(file, info):
		return otherBuild
	case ch.isPartOfDotnet(file, name):
		return notNeeded
	case ch.mayBePrivate(file, name):
		return mayBePrivate
	}
	return ""
}

// takeFromMixedFolder is for an assembly that lies among other things.
func (ch *chooser) takeFromMixedFolder() error {
	dir := ch.config.App.BaseDir
	entries, err := os.ReadDir(dir)
	if err != nil {
		return sdk.FileError(dir, err)
	}
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if isNativeLibrary(entry.Name()) || ch.readsByConvention(entry.Name()) {
			if err := ch.takeEntry(file, entry.Name(), entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// readsByConvention reports whether the program, or a framework that it uses, looks for a well-known file.
func (ch *chooser) readsByConvention(name string) bool {
	g := ch.program
	switch {
	case name == simpleName(g.source.Main)+endpointsEnding:
		return true
	case name == bundle.WebRoot:
		return g.added["microsoft.aspnetcore.hosting"] || g.main.HasInUserStrings(name)
	}
	return g.IsHostContent(name) && (g.added["microsoft.extensions.configuration.json"] || g.main.HasInUserStrings(name))
}

// nameNeighbours notes what is not taken from the top of a folder, first those that the program mentions.
func (ch *chooser) nameNeighbours(dir string) {
	entries, _ := os.ReadDir(dir) // What cannot be listed cannot be named.
	known := map[string]bool{}
	for name := range ch.files {
		known[topOf(name)] = true
	}
	for place := range ch.program.origins {
		known[topOf(strings.TrimPrefix(place, bundle.AppDir+"/"))] = true
	}
	for _, names := range ch.leftOut {
		for _, name := range names {
			known[topOf(name)] = true
		}
	}
	var mentioned, others []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case known[name], strings.EqualFold(filepath.Ext(name), ".cs"), ch.isAccountedFor(filepath.Join(dir, name), name):
		case ch.isMentioned(name):
			mentioned = append(mentioned, withSlash(name, entry))
		default:
			others = append(others, withSlash(name, entry))
		}
	}
	ch.leftOut[merelyBeside] = slices.Concat(mentioned, others)
}

// topOf returns the first name of a relative path.
func topOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// nativeDirs returns the folders in which a program looks for its own native libraries, and not those of its frameworks.
func nativeDirs(a *app.App) (dirs []string) {
	index := slices.IndexFunc(a.Properties, func(p app.Property) bool { return p.Name == "NATIVE_DLL_SEARCH_DIRECTORIES" })
	for _, dir := range filepath.SplitList(a.Properties[index].Value) {
		dir = filepath.Clean(dir)
		if filepath.IsAbs(dir) && dir != a.Framework.Dir && frameworkIn(dir) == "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// takeNativeAssets adds the native libraries of the program's packages. Those from under a probing path go to the top.
func (ch *chooser) takeNativeAssets() error {
	base := ch.config.App.BaseDir
	for _, dir := range nativeDirs(ch.config.App) {
		within, err := filepath.Rel(base, dir)
		if err != nil || !filepath.IsLocal(within) {
			within = "."
		}
		entries, _ := os.ReadDir(dir) // As on .NET, a library that is missing fails when it is loaded.
		for _, entry := range entries {
			if !isNativeLibrary(entry.Name()) {
				continue
			}
			if err := ch.takeEntry(filepath.Join(dir, entry.Name()), path.Join(within, entry.Name()), entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeNamed adds what --content names. It keeps its path from the program's folder, or from the working folder, if it lies under one.
func (ch *chooser) takeNamed() error {
	for _, given := range ch.config.Content {
		info, err := os.Stat(given)
		if err != nil {
			return fmt.Errorf("--content %w", sdk.FileError(given, err))
		}
		file, err := filepath.Abs(given)
		if err != nil {
			return err
		}
		name := ch.nameFor(file)
		switch {
		case info.IsDir():
			err = ch.takeFolder(file, name)
		case !info.Mode().IsRegular():
			err = fmt.Errorf("--content %s: neither a file nor a folder", given)
		case ch.program.has(name):
			err = fmt.Errorf("--content %s: the program already has a file named %s", given, name)
		default:
			ch.files[name] = file
		}
		if err != nil {
			return err
		}
		for why, names := range ch.leftOut {
			ch.leftOut[why] = slices.DeleteFunc(names, func(out string) bool { return path.Clean(out) == name })
		}
	}
	return nil
}

func (ch *chooser) nameFor(file string) string {
	own := ch.config.App.BaseDir
	if ch.config.Source != "" {
		own = filepath.Dir(ch.config.Source)
	}
	for _, dir := range []string{own, "."} {
		dir, _ = filepath.Abs(dir)
		if name, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(name) {
			return name
		}
	}
	return filepath.Base(file)
}
