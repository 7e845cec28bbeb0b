package libc

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/classlib/platform"
)

// Only the built-in locales exist. They differ in how text is decoded, which no function here does.
var builtInLocales = []string{"C", "C.UTF-8", "C.utf8"}

// categories has the names by their numbers.
var categories = [...]string{"LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES", "LC_ALL", "LC_PAPER",
	"LC_NAME", "LC_ADDRESS", "LC_TELEPHONE", "LC_MEASUREMENT", "LC_IDENTIFICATION"}

const allCategories = 6

type locale struct {
	environment *platform.Environment

	mu sync.Mutex
	// names is empty for a category that has not been set.
	names [len(categories)]string
}

func (l *locale) functions() table { return table{"setlocale": l.setLocale} }

// setLocale fails for a locale that does not exist, also where the environment names it.
func (l *locale) setLocale(c call) int {
	category := c.int(0)
	if category < 0 || category >= len(categories) {
		return c.null(unix.EINVAL)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	names := l.names
	var chosen, described []string
	for each, label := range categories {
		if each == allCategories || category != allCategories && each != category {
			continue
		}
		if c.pointer(1) != 0 {
			names[each] = l.localeFor(label, c.text(1))
		}
		name := cmp.Or(names[each], "C")
		if !slices.Contains(builtInLocales, name) {
			return c.null(unix.ENOENT)
		}
		chosen = append(chosen, name)
		described = append(described, label+"="+name)
	}
	l.names = names
	if len(slices.Compact(chosen)) == 1 {
		return c.constant(chosen[0])
	}
	return c.constant(strings.Join(described, ";"))
}

// localeFor returns the locale that a name means for a category. The name may be empty, or a list that setLocale has returned.
func (l *locale) localeFor(category, name string) string {
	for part := range strings.SplitSeq(name, ";") {
		if own, ok := strings.CutPrefix(part, category+"="); ok {
			name = own
		}
	}
	for _, variable := range []string{"LC_ALL", category, "LANG"} {
		value, _ := l.environment.Lookup(variable)
		name = cmp.Or(name, value)
	}
	if name == "POSIX" {
		return "C"
	}
	return name
}
