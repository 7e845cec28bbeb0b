package project

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inputs describe all that a build depends on. They err towards too much, which only costs a needless start of MSBuild.
type inputs struct {
	// Paths are files and folders, which need not exist. The build's own outputs are among them.
	Paths []string
	Globs []glob
	// Required are the source files that were compiled.
	Required []string
	// OutputDirs are the folders that the build writes to. No glob enters them.
	OutputDirs []string
	// Variables are the names of the properties that the projects read, in upper case and sorted. The environment may set any.
	Variables []string
	// IsUnpredictable says that a project has steps of its own, or reads what cannot be watched, such as the time.
	IsUnpredictable bool
}

// A glob stands for the files in a folder whose names match a pattern.
type glob struct {
	Dir, Pattern string
	IsDeep       bool
	// Skipped are patterns for folders directly in Dir that it does not enter.
	Skipped []string
}

// foundAbove are the files that the SDK looks for in a project's folder and in all those above it.
var foundAbove = []string{
	"Directory.Build.props", "Directory.Build.targets", "Directory.Build.rsp", "Directory.Packages.props", "Directory.Solution.props",
	"Directory.Solution.targets", "global.json", "nuget.config", "NuGet.config", "NuGet.Config", ".git",
}

// outputProperties name the folders that a build writes to.
var outputProperties = []string{
	"BaseOutputPath", "BaseIntermediateOutputPath", "MSBuildProjectExtensionsPath", "OutDir", "ArtifactsPath", "NuGetPackageRoot",
}

// A collector gathers the inputs of a build from its log.
type collector struct {
	inputs
	paths, variables, projectDirs set
	// ownNames are those of the imported files that are not the SDK's or a package's.
	ownNames set
	// read has the files whose variables have been noted.
	read set
	// toolDirs hold the SDK and the builder's files.
	toolDirs []string
}

type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

func (b Builder) inputsOf(p Project, log *buildLog) inputs {
	c := collector{paths: set{string(p): true}, variables: set{}, projectDirs: set{p.Dir(): true}, ownNames: set{}, read: set{}}
	c.toolDirs = []string{b.Dir}
	for _, e := range log.evaluations {
		c.addInstallation(e.properties.get("NetCoreRoot"))
	}
	for _, e := range log.evaluations {
		c.addEvaluation(e)
	}
	for _, item := range log.lists {
		if item.get("VitroOutput") != "" {
			c.Required = append(c.Required, splitList(item.get("Sources"))...)
		}
	}
	c.addLinkedResources()
	if p.isSource() {
		c.addDirectives(p.Dir())
	}
	for _, text := range log.strings {
		c.addMention(text)
	}
	c.addSurroundings()
	c.Paths = c.paths.sorted()
	c.Variables = c.variables.sorted()
	return c.inputs
}

// addInstallation watches versions of the SDK come and go. The files of each do not change.
func (c *collector) addInstallation(root string) {
	for _, folder := range []string{"sdk", "packs", "sdk-manifests"} {
		if dir := filepath.Join(root, folder); root != "" && !slices.Contains(c.toolDirs, dir) {
			c.toolDirs = append(c.toolDirs, dir)
			c.addGlob(glob{Dir: dir, Pattern: "*"})
		}
	}
}

func (c *collector) addEvaluation(e *evaluation) {
	dir := e.properties.get("MSBuildProjectDirectory")
	file := e.properties.get("MSBuildProjectFullPath")
	if dir == "" || isUnder(dir, c.toolDirs...) || IsSolutionFile(file) || hasExtension(file, ".metaproj") {
		return
	}
	c.projectDirs[dir] = true
	for _, name := range outputProperties {
		if path := e.properties.get(name); path != "" && !slices.Contains(c.OutputDirs, resolve(dir, path)) {
			c.OutputDirs = append(c.OutputDirs, resolve(dir, path))
		}
	}
	c.addDefaultItems(dir, e.properties)
	files := e.imports
	if !e.properties.isTrue("FileBasedProgram") {
		files = append(slices.Clip(files), file)
	}
	for _, path := range files {
		path = resolve(dir, path)
		c.addVariablesOf(path)
		if !isUnder(path, c.toolDirs...) && !isUnder(path, c.OutputDirs...) {
			c.ownNames[filepath.Base(path)] = true
			c.addProjectXML(path, e.properties)
		}
	}
}

// addDefaultItems watches a project's whole folder, from which the SDK takes files without being told.
func (c *collector) addDefaultItems(dir string, p properties) {
	takesFiles := p.isTrue("EnableDefaultCompileItems") || p.isTrue("EnableDefaultEmbeddedResourceItems") ||
		p.isTrue("EnableDefaultNoneItems") || p.isTrue("EnableDefaultContentItems")
	if p.isTrue("FileBasedProgram") && !takesFiles {
		return
	}
	skipped := []string{".*"}
	if strings.Contains(p.get("DefaultItemExcludes"), "node_modules") {
		skipped = append(skipped, "node_modules")
	}
	c.addGlob(glob{Dir: dir, Pattern: "*", IsDeep: true, Skipped: skipped})
}

func (c *collector) addGlob(g glob) {
	isSame := func(h glob) bool {
		return g.Dir == h.Dir && g.Pattern == h.Pattern && g.IsDeep == h.IsDeep && slices.Equal(g.Skipped, h.Skipped)
	}
	if !slices.ContainsFunc(c.Globs, isSame) {
		c.Globs = append(c.Globs, g)
	}
}

// addMention watches a string of the log if it may be a path that no project's folder covers.
func (c *collector) addMention(text string) {
	const longestPath = 1024
	if len(text) > longestPath || strings.Contains(text, "\n") {
		return
	}
	switch {
	case strings.HasPrefix(text, "/"):
		c.addPath(resolve("/", text))
	case strings.HasPrefix(text, ".") && strings.ContainsAny(text, `/\`):
		for dir := range c.projectDirs {
			c.addPath(resolve(dir, text))
		}
	}
}

func (c *collector) addPath(path string) {
	if !isUnder(path, c.toolDirs...) {
		c.paths[path] = true
	}
}

// addSurroundings watches for files that would take effect by appearing above a project.
func (c *collector) addSurroundings() {
	names := slices.Concat(foundAbove, c.ownNames.sorted())
	for projectDir := range c.projectDirs {
		for _, dir := range ancestors(projectDir) {
			for _, name := range names {
				c.paths[filepath.Join(dir, name)] = true
			}
			c.addRepository(filepath.Join(dir, ".git"))
		}
	}
}

// addRepository watches the current commit, which the SDK puts in the assembly's informational version.
func (c *collector) addRepository(dir string) {
	// In a worktree or a submodule, .git is a file that names the real folder.
	link, _ := os.ReadFile(dir)
	if target, ok := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: "); ok {
		dir = resolve(filepath.Dir(dir), target)
	}
	head, err := os.ReadFile(filepath.Join(dir, "HEAD"))
	if err != nil {
		return
	}
	branch := strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: ")
	for _, name := range []string{"HEAD", "logs/HEAD", "packed-refs", branch} {
		c.paths[filepath.Join(dir, name)] = true
	}
	// Packages that compute versions read the tags.
	c.addGlob(glob{Dir: filepath.Join(dir, "refs", "tags"), Pattern: "*", IsDeep: true})
}

// addVariablesOf notes each NAME of "$(NAME" in a file.
func (c *collector) addVariablesOf(path string) {
	if c.read[path] {
		return
	}
	c.read[path] = true
	text, _ := readText(path) // MSBuild passes over some imports that are missing.
	for after := range bytes.SplitSeq(text, []byte("$(")) {
		after = bytes.TrimLeft(after, " ")
		if end := bytes.IndexAny(after, ").[ <"); end > 0 {
			c.variables[strings.ToUpper(string(after[:end]))] = true
		}
	}
}

// resolve returns the clean form of a path as MSBuild takes it: with either slash, and relative to a folder.
func resolve(dir, path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
