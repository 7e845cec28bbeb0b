package sdk

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Version is a semantic version, such as 10.0.1 or 10.0.0-rc.2.
type Version struct {
	Major, Minor, Patch int
	Prerelease          string
}

// ParseVersion reads "MAJOR.MINOR[.PATCH][-PRERELEASE][+BUILD]".
func ParseVersion(text string) (Version, error) {
	numbers, _, _ := strings.Cut(text, "+")
	numbers, prerelease, _ := strings.Cut(numbers, "-")
	parts := strings.Split(numbers, ".")
	if len(parts) < 2 || len(parts) > 3 {
		return Version{}, fmt.Errorf("%q is not a version", text)
	}
	var values [3]int
	for i, part := range parts {
		value, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return Version{}, fmt.Errorf("%q is not a version", text)
		}
		values[i] = int(value)
	}
	return Version{Major: values[0], Minor: values[1], Patch: values[2], Prerelease: prerelease}, nil
}

// String formats v as ParseVersion reads it.
func (v Version) String() string {
	text := fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch)
	if v.Prerelease != "" {
		text += "-" + v.Prerelease
	}
	return text
}

// Compare orders versions; a release is newer than its previews.
func (v Version) Compare(w Version) int {
	if order := cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.Minor, w.Minor), cmp.Compare(v.Patch, w.Patch)); order != 0 {
		return order
	}
	if v.Prerelease == "" || w.Prerelease == "" {
		return cmp.Compare(len(w.Prerelease), len(v.Prerelease))
	}
	return cmp.Compare(v.Prerelease, w.Prerelease)
}
