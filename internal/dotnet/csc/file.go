package csc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// implicitUsings are the namespaces that the SDK opens for a console program.
const implicitUsings = `global using global::System;
global using global::System.Collections.Generic;
global using global::System.IO;
global using global::System.Linq;
global using global::System.Net.Http;
global using global::System.Threading;
global using global::System.Threading.Tasks;
`

// IsSource reports whether a file is C#: it has that extension or, as the SDK allows for any other, begins with "#!".
func IsSource(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".cs":
		return true
	case ".dll":
		return false
	}
	return sdk.BeginsWith(path, "#!") || sdk.BeginsWith(path, "\uFEFF#!")
}

// FileProgram returns the unit for a program that is one file, with the conventions of "dotnet run FILE.cs":
// implicit usings, source generators, the symbols of the target framework, a #! line and simple #:property directives.
// Its configuration is Release.
func FileProgram(path string) (Unit, error) {
	if err := sdk.CheckFile(path); err != nil {
		return Unit{}, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Unit{}, sdk.FileError(path, err)
	}
	return SourceProgram(path, text)
}

// SourceProgram is FileProgram for text that stands in the place of the file's.
func SourceProgram(path string, text []byte) (Unit, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return Unit{}, sdk.FileError(path, err)
	}
	unit := Unit{
		Name:       assemblyName(path),
		Source:     Source{Path: absolute, Text: text},
		Generated:  implicitUsings,
		Generators: true,
		Options:    append(releaseOptions(), "-features:FileBasedProgram", "-nullable:enable", "-define:"+strings.Join(symbols(), ";")),
		Properties: map[string]string{"EntryPointFilePath": absolute, "EntryPointFileDirectoryPath": filepath.Dir(absolute)},
	}
	decoded, err := sdk.DecodeText(text)
	if err != nil {
		return Unit{}, sdk.FileError(path, err)
	}
	for _, directive := range directives(string(decoded)) {
		if err := unit.apply(directive); err != nil {
			return Unit{}, fmt.Errorf("%s:%d: %w", path, directive.line, err)
		}
	}
	return unit, nil
}

// assemblyName names the assembly after its file, less the characters that the syntax of assembly names claims.
func assemblyName(path string) string {
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`,;="'\:`, r) {
			return '_'
		}
		return r
	}, strings.TrimSpace(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
	if name == "" {
		return "Program"
	}
	return name
}

// symbols returns what any build for the target framework defines.
func symbols() []string {
	names := []string{"TRACE", "NET", "NETCOREAPP", fmt.Sprintf("NET%d_0", sdk.Major)}
	for _, version := range []string{"1_0", "1_1", "2_0", "2_1", "2_2", "3_0", "3_1"} {
		names = append(names, "NETCOREAPP"+version+"_OR_GREATER")
	}
	for major := 5; major <= sdk.Major; major++ {
		names = append(names, fmt.Sprintf("NET%d_0_OR_GREATER", major))
	}
	return names
}

// AsLibrary returns the unit with no entry point, and with its XML documentation beside it.
func (u Unit) AsLibrary() Unit {
	u.Options = append(slices.Clip(u.Options), "-doc:"+quote(filepath.Join(outputDir, u.Name+".xml")))
	u.Library = true
	return u
}

// What the compiler says when the source is of the other kind than it was told.
const (
	NeedsProgram = "error CS8805"
	NeedsLibrary = "error CS5001"
)
