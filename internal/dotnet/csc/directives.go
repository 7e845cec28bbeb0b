package csc

import (
	"errors"
	"fmt"
	"strings"
)

// directive is a line such as "#:property LangVersion=preview".
type directive struct {
	line           int
	kind, argument string
}

// directives returns the #: lines that come before the first token of C#. The compiler rejects later ones.
func directives(text string) []directive {
	var found []directive
	rest := text
	for {
		rest = strings.TrimLeft(rest, " \t\r\n")
		switch {
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		case strings.HasPrefix(rest, "#:"):
			number := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			var line string
			line, rest, _ = strings.Cut(rest[2:], "\n")
			kind, argument, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
			found = append(found, directive{number, kind, argument})
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#"):
			_, rest, _ = strings.Cut(rest, "\n")
		default:
			return found
		}
	}
}

// ErrNeedsMSBuild is wrapped by the error for a file that only package project can build.
var ErrNeedsMSBuild = errors.New("needs MSBuild")

func (u *Unit) apply(d directive) error {
	name, value, hasValue := strings.Cut(d.argument, "=")
	switch {
	case d.kind == "property" && !hasValue:
		return errors.New("write a property as #:property NAME=VALUE")
	case d.kind == "property" && u.SetProperty(name, value):
		return nil
	case d.kind == "sdk" && strings.EqualFold(d.argument, "Microsoft.NET.Sdk"):
		return nil
	}
	return fmt.Errorf(`"#:%s %s" %w`, d.kind, d.argument, ErrNeedsMSBuild)
}

// SetProperty applies an MSBuild property, and reports whether it is one of the few that need nothing but the compiler.
func (u *Unit) SetProperty(name, value string) bool {
	name = strings.ToLower(strings.TrimSpace(name))
	value = strings.TrimSpace(value)
	if name == "defineconstants" {
		value = strings.Trim(strings.ReplaceAll(value, "$(DefineConstants)", ""), "; ")
	}
	if value == "" || strings.ContainsAny(value, `$@%"`) {
		return false
	}
	on := strings.EqualFold(value, "true") || strings.EqualFold(value, "enable")
	sign := "-"
	if on {
		sign = "+"
	}
	switch name {
	case "allowunsafeblocks", "publishaot":
		// Unsafe code is always allowed, and nothing is published.
	case "assemblyname":
		u.Name = assemblyName(value + ".cs")
	case "checkforoverflowunderflow":
		u.Options = append(u.Options, "-checked"+sign)
	case "configuration":
		return u.setConfiguration(value)
	case "defineconstants":
		u.Options = append(u.Options, "-define:"+value)
	case "implicitusings":
		u.Generated = ""
		if on {
			u.Generated = implicitUsings
		}
	case "invariantglobalization":
		u.Properties["System.Globalization.Invariant"] = fmt.Sprint(on)
	case "langversion":
		u.Options = append(u.Options, "-langversion:"+value)
	case "nullable":
		u.Options = append(u.Options, "-nullable:"+value)
	case "optimize":
		u.Options = append(u.Options, "-optimize"+sign)
	case "outputtype":
		u.Library = strings.EqualFold(value, "Library")
	case "startupobject":
		u.Options = append(u.Options, "-main:"+value)
	default:
		return false
	}
	return true
}

// setConfiguration replaces the options that a configuration stands for. They come first, so that other properties override them.
func (u *Unit) setConfiguration(name string) bool {
	switch strings.ToLower(name) {
	case "debug":
		copy(u.Options, debugOptions())
	case "release":
		copy(u.Options, releaseOptions())
	default:
		return false
	}
	return true
}

func debugOptions() []string   { return []string{"-define:DEBUG", "-optimize-"} }
func releaseOptions() []string { return []string{"-define:RELEASE", "-optimize+"} }
