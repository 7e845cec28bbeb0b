package libc

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/classlib/platform"
)

func environmentFunctions(environment *platform.Environment) table {
	get := func(c call) int {
		if value, ok := environment.Lookup(c.text(0)); ok {
			return c.constant(value)
		}
		return 0
	}
	set := func(c call, name, value string, isSet bool) int {
		if name == "" || strings.Contains(name, "=") {
			return c.fail(unix.EINVAL)
		}
		environment.Set(name, value, isSet)
		return 0
	}
	return table{
		"getenv": get, "secure_getenv": get,
		"setenv": func(c call) int {
			if _, isSet := environment.Lookup(c.text(0)); isSet && c.int(2) == 0 {
				return 0
			}
			return set(c, c.text(0), c.text(1), true)
		},
		"unsetenv": func(c call) int { return set(c, c.text(0), "", false) },
		"putenv": func(c call) int {
			name, value, isSet := strings.Cut(c.text(0), "=")
			return set(c, name, value, isSet)
		},
	}
}
