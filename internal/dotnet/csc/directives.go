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

func (u *Unit) apply(d directive) error {
	switch {
	case d.kind == "property":
		name, value, ok := strings.Cut(d.argument, "=")
		if !ok {
			return errors.New("write a property as #:property NAME=VALUE")
		}
		u.setProperty(strings.TrimSpace(name), strings.TrimSpace(value))
		return nil
	case d.kind == "sdk" && strings.EqualFold(d.argument, "Microsoft.NET.Sdk"):
		return nil
	}
	return fmt.Errorf(`"#:%s %s" needs MSBuild; build the program with "dotnet build", and run its .dll`, d.kind, d.argument)
}

// setProperty applies the MSBuild properties that change what a program means. The others concern restoring,
// warnings and publishing, none of which happens here.
func (u *Unit) setProperty(name, value string) {
	on := strings.EqualFold(value, "true") || strings.EqualFold(value, "enable")
	sign := "-"
	if on {
		sign = "+"
	}
	switch strings.ToLower(name) {
	case "assemblyname":
		u.Name = assemblyName(value + ".cs")
	case "checkforoverflowunderflow":
		u.Options = append(u.Options, "-checked"+sign)
	case "defineconstants":
		u.Options = append(u.Options, "-define:"+strings.Trim(strings.ReplaceAll(value, "$(DefineConstants)", ""), "; "))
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
	}
}
