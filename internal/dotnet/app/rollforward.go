package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// A rollPolicy says how much newer a framework may be than the one that an application asks for.
type rollPolicy string

const (
	rollDisable     rollPolicy = "Disable"
	rollLatestPatch rollPolicy = "LatestPatch"
	rollMinor       rollPolicy = "Minor"
	rollLatestMinor rollPolicy = "LatestMinor"
	rollMajor       rollPolicy = "Major"
	rollLatestMajor rollPolicy = "LatestMajor"
)

// rollSettings may stand in runtimeOptions, and in a reference to a framework.
type rollSettings struct {
	RollForward string `json:"rollForward"`
	// These two are the form of .NET Core 2.
	OnNoCandidate *int  `json:"rollForwardOnNoCandidateFx"`
	ApplyPatches  *bool `json:"applyPatches"`
}

// name returns the policy that the settings ask for, or "".
func (s rollSettings) name() string {
	switch {
	case s.RollForward != "" || s.OnNoCandidate == nil:
		return s.RollForward
	case *s.OnNoCandidate == 1:
		return string(rollMinor)
	case *s.OnNoCandidate > 1:
		return string(rollMajor)
	case s.ApplyPatches != nil && !*s.ApplyPatches:
		return string(rollDisable)
	}
	return string(rollLatestPatch)
}

// parseRollPolicy takes no name for Major, where .NET takes it for Minor: there is only the one class library that vitro can run.
func parseRollPolicy(name string) (rollPolicy, error) {
	all := []rollPolicy{rollDisable, rollLatestPatch, rollMinor, rollLatestMinor, rollMajor, rollLatestMajor}
	index := slices.IndexFunc(all, func(p rollPolicy) bool { return strings.EqualFold(string(p), cmp.Or(name, string(rollMajor))) })
	if index < 0 {
		return "", fmt.Errorf("%q is no value for rollForward, which takes one of %v", name, all)
	}
	return all[index], nil
}

func (p rollPolicy) allows(wanted, have sdk.Version) bool {
	switch p {
	case rollDisable:
		return have == wanted
	case rollLatestPatch:
		return have.Compare(wanted) >= 0 && have.Major == wanted.Major && have.Minor == wanted.Minor
	case rollMinor, rollLatestMinor:
		return have.Compare(wanted) >= 0 && have.Major == wanted.Major
	}
	return have.Compare(wanted) >= 0
}

// resolve returns the installed framework that serves a reference.
func (r frameworkReference) resolve(classLibrary sdk.Framework, shared rollSettings, options Options) (sdk.Framework, error) {
	wanted, err := r.parseVersion()
	if err != nil {
		return sdk.Framework{}, err
	}
	policy, err := parseRollPolicy(cmp.Or(options.RollForward, r.name(), shared.name()))
	if err != nil {
		return sdk.Framework{}, err
	}
	accepts := func(have sdk.Version) bool { return policy.allows(wanted, have) }
	isClassLibrary := r.Name == sdk.FrameworkName
	// A copy whose folder has another name does not tell its version.
	if isClassLibrary && (classLibrary.Version == sdk.Version{} || accepts(classLibrary.Version)) {
		return classLibrary, nil
	}
	if found, ok := classLibrary.Sibling(r.Name, accepts); ok && (!isClassLibrary || !options.KeepsFramework) {
		return found, nil
	}
	if isClassLibrary {
		return sdk.Framework{}, fmt.Errorf("needs .NET %s, and with rollForward %s the class library in %s does not serve; "+
			"install a version that does, or change its runtimeconfig.json", wanted, policy, classLibrary.Dir)
	}
	if r.Name == sdk.WebFrameworkName {
		have, err := sdk.DefaultRoots().FindWebFramework()
		if err != nil {
			return sdk.Framework{}, fmt.Errorf("needs the shared framework %s, but %w", r.Name, err)
		}
		return sdk.Framework{}, fmt.Errorf("needs ASP.NET Core %s, and with rollForward %s the one in %s does not serve; "+
			"install a version that does, or change its runtimeconfig.json", wanted, policy, have.Dir)
	}
	return sdk.Framework{}, fmt.Errorf("needs the shared framework %q, of which no version %d that serves for %s is installed beside %s; "+
		"install it there, or publish the program self-contained", r.Name, sdk.Major, wanted, classLibrary.Dir)
}

func (r frameworkReference) parseVersion() (sdk.Version, error) {
	version, err := sdk.ParseVersion(r.Version)
	if err != nil {
		return version, fmt.Errorf("its runtimeconfig.json asks for the framework %q, but %w", r.Name, err)
	}
	if version.Major > sdk.Major {
		return version, tooNew(fmt.Sprintf("%d.%d", version.Major, version.Minor))
	}
	return version, nil
}

// LegacyRollPolicy returns the policy that a value of --roll-forward-on-no-candidate-fx stands for.
func LegacyRollPolicy(number int) string { return rollSettings{OnNoCandidate: &number}.name() }
