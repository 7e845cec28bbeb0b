package project

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// The log names the files that a build found, but not how it searched. This file reads that from the user's own project
// files: wildcards, tests for files, and anything that makes a build unpredictable.

// customSteps are the elements that can do anything at all.
var customSteps = []string{"Target", "UsingTask", "PreBuildEvent", "PostBuildEvent"}

// pureClasses are those whose functions a project may call without the result depending on the world.
var pureClasses = []string{
	"MSBuild", "System.String", "System.Char", "System.Int32", "System.Math", "System.Convert", "System.Version", "System.IO.Path",
	"System.Text.RegularExpressions.Regex", "System.OperatingSystem", "System.Runtime.InteropServices.RuntimeInformation",
	"System.Runtime.InteropServices.OSPlatform",
}

func readText(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return sdk.DecodeText(content)
}

// An xmlScanner reads one file of one project.
type xmlScanner struct {
	*collector
	path       string
	properties properties

	classCall, existsCall, reference *regexp.Regexp
}

func (c *collector) newScanner(path string, p properties) xmlScanner {
	return xmlScanner{
		collector: c, path: path, properties: p,
		classCall:  regexp.MustCompile(`\[([\w.]+)\]::`),
		existsCall: regexp.MustCompile(`(?i)\bExists\s*\(\s*('[^']*'|(?:\$\(\w+\)|[^()])*\)?)`),
		reference:  regexp.MustCompile(`\$\(\s*[\w-]+\s*\)`),
	}
}

func (c *collector) addProjectXML(path string, p properties) {
	text, err := readText(path)
	if err != nil {
		return // It is watched, should it appear.
	}
	s := c.newScanner(path, p)
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			s.addElement(token)
		case xml.CharData:
			s.checkCalls(string(token))
		}
		if err != nil {
			c.IsUnpredictable = c.IsUnpredictable || !errors.Is(err, io.EOF)
			return
		}
	}
}

// addLinkedResources watches the files that .resx files refer to, as "PATH;TYPE". The log does not name them.
func (c *collector) addLinkedResources() {
	link := regexp.MustCompile(`<value>([^<;]+);\s*System\.`)
	for _, path := range c.Required {
		if !hasExtension(path, ".resx") {
			continue
		}
		text, _ := readText(path) // A file that has vanished makes the record stale.
		for _, match := range link.FindAllSubmatch(text, -1) {
			c.addPath(resolve(filepath.Dir(path), strings.ReplaceAll(string(match[1]), "&amp;", "&")))
		}
	}
}

// addDirectives reads the #: lines of the C# files of a file-based program, which stand for a project's XML.
func (c *collector) addDirectives(dir string) {
	for _, path := range c.Required {
		text, _ := readText(path) // A file that has vanished makes the record stale.
		if !bytes.Contains(text, []byte("#:")) {
			continue
		}
		c.addVariablesOf(path)
		s := c.newScanner(path, properties{"MSBUILDPROJECTDIRECTORY": dir})
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if strings.HasPrefix(line, "#:") {
				s.checkCalls(line)
			}
			if pattern, ok := strings.CutPrefix(line, "#:include"); ok {
				s.addWildcards(filepath.Dir(path), pattern)
			}
		}
	}
}

func (s xmlScanner) addElement(element xml.StartElement) {
	if slices.Contains(customSteps, element.Name.Local) {
		s.IsUnpredictable = true
	}
	for _, attribute := range element.Attr {
		s.checkCalls(attribute.Value)
		switch attribute.Name.Local {
		case "Include":
			s.addWildcards(s.properties.get("MSBuildProjectDirectory"), attribute.Value)
		case "Project":
			s.addWildcards(filepath.Dir(s.path), attribute.Value)
		case "Condition":
			s.addTests(attribute.Value)
		}
	}
}

func (s xmlScanner) checkCalls(text string) {
	for _, call := range s.classCall.FindAllStringSubmatch(text, -1) {
		if !slices.ContainsFunc(pureClasses, func(class string) bool { return strings.EqualFold(class, call[1]) }) {
			s.IsUnpredictable = true
		}
	}
}

// addTests watches the paths that a condition tests. Those of an import are relative to its file, and others to the project.
func (s xmlScanner) addTests(condition string) {
	for _, call := range s.existsCall.FindAllStringSubmatch(condition, -1) {
		path, _ := s.expand(strings.Trim(call[1], "' "))
		if strings.Contains(path, "$(") {
			s.IsUnpredictable = true
		}
		path = strings.TrimSuffix(path, ")")
		s.addPath(resolve(filepath.Dir(s.path), path))
		s.addPath(resolve(s.properties.get("MSBuildProjectDirectory"), path))
	}
}

func (s xmlScanner) addWildcards(dir, list string) {
	expanded, isComplete := s.expand(list)
	for _, pattern := range splitList(expanded) {
		if !strings.ContainsAny(pattern, "*?") {
			continue
		}
		if !isComplete || strings.Contains(pattern, "(") {
			s.IsUnpredictable = true
			return
		}
		pattern = resolve(dir, pattern)
		fixed := pattern[:strings.LastIndex(pattern[:strings.IndexAny(pattern, "*?")], "/")+1]
		rest := pattern[len(fixed):]
		isDeep := strings.Contains(rest, "/") || strings.Contains(rest, "**")
		s.addGlob(glob{Dir: filepath.Clean(fixed), Pattern: filepath.Base(rest), IsDeep: isDeep, Skipped: []string{".git"}})
	}
}

// expand replaces each plain $(NAME) by the value that the property ended with, and reports whether all had one.
func (s xmlScanner) expand(text string) (expanded string, isComplete bool) {
	isComplete = true
	expanded = s.reference.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference, "$() ")
		if strings.EqualFold(name, "MSBuildThisFileDirectory") {
			return filepath.Dir(s.path) + "/"
		}
		isComplete = isComplete && s.properties.get(name) != ""
		return s.properties.get(name)
	})
	return expanded, isComplete
}
