package app

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Options are those of the command "dotnet exec", and two of our own. Each may be empty.
type Options struct {
	// RuntimeConfig and DepsFile stand in for the files beside the main assembly.
	RuntimeConfig, DepsFile string
	// AdditionalDeps is a list of more manifests, or of folders that hold them by framework and version.
	AdditionalDeps string
	// ProbingPaths are folders of packages, for the files that a manifest lists and the application's folder lacks.
	ProbingPaths []string
	// RollForward overrides the policy of runtimeconfig.json.
	RollForward string
	// FrameworkVersion is the exact version of the first framework that runtimeconfig.json names.
	FrameworkVersion string
	// SingleFile, if not nil, is what the main assembly has been unpacked from.
	SingleFile *SingleFile
	// KeepsFramework forbids choosing another installed version of the class library than the one that is given.
	KeepsFramework bool
	// IsUntrusted keeps the manifests from making this process look where the application may not.
	IsUntrusted bool
}

// withEnvironment adds what .NET's host reads from variables.
func (o Options) withEnvironment() Options {
	o.RollForward = cmp.Or(o.RollForward, os.Getenv("DOTNET_ROLL_FORWARD"))
	o.AdditionalDeps = cmp.Or(o.AdditionalDeps, os.Getenv("DOTNET_ADDITIONAL_DEPS"))
	var stores []string
	for _, store := range filepath.SplitList(os.Getenv("DOTNET_SHARED_STORE")) {
		stores = append(stores, filepath.Join(store, platformPlaceholder))
	}
	o.ProbingPaths = append(stores, o.ProbingPaths...)
	return o
}

// WithStartupHooks returns properties whose STARTUP_HOOKS has some more in front, and whether it then has any.
func WithStartupHooks(properties []Property, hooks string) (_ []Property, hasAny bool) {
	const name = "STARTUP_HOOKS"
	index := slices.IndexFunc(properties, func(p Property) bool { return p.Name == name })
	if index >= 0 {
		hooks = strings.Trim(hooks+pathList+properties[index].Value, pathList)
		properties = slices.Delete(slices.Clone(properties), index, index+1)
	}
	if hooks == "" {
		return properties, false
	}
	return append(slices.Clip(properties), Property{name, hooks}), true
}
