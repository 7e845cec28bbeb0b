package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/tools/listing"
)

// hints tells the user of what a sandbox has refused, once for each flag that would allow it.
type hints struct {
	mu    sync.Mutex
	given map[string]bool
}

func newHints() *hints { return &hints{given: map[string]bool{}} }

// give takes "" for what no flag allows.
func (h *hints) give(action, flag string) {
	const most = 20
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.given[flag] || len(h.given) == most {
		return
	}
	h.given[flag] = true
	cure := "no flag allows that"
	if flag != "" {
		cure = quoteForShell(flag) + " allows that"
	}
	fmt.Fprintln(os.Stderr, listing.Escape("vitro: the sandbox did not let the program "+action+"; "+cure))
}

// quoteForShell keeps a name that the program has chosen from running as a command when the flag is copied.
func quoteForShell(word string) string {
	if regexp.MustCompile(`^[\w@%+=:,./-]*$`).MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// The class library looks for these by itself, and does without them.
var (
	optionalFiles     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/(proc|sys|dev|etc/localtime)(/|$)`) })
	optionalVariables = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((DOTNET|COMPlus|LC)_.*|LANG|LANGUAGE|TERM|TERMINFO|NO_COLOR|TZ|(?i:(all|http|https|no)_proxy))$`)
	})
)

func (h *hints) refused(r platform.Refusal) {
	switch r.Need {
	case platform.ToRead:
		if _, err := os.Stat(r.Name); err == nil && !optionalFiles().MatchString(r.Name) {
			h.give("read "+r.Name, "--allow-read="+nearestFolder(r.Name))
		}
	case platform.ToWrite:
		h.give("change "+r.Name, "--allow-write="+nearestFolder(filepath.Dir(r.Name)))
	case platform.ToSeeVariable:
		if _, isSet := os.LookupEnv(r.Name); isSet && !optionalVariables().MatchString(r.Name) {
			h.give("see the variable "+r.Name, "--allow-env="+r.Name)
		}
	case platform.ToStartProgram:
		h.give("start "+r.Name, "")
	case platform.ToUseSocket:
		h.give("make a socket that is not for TCP", "--allow-net=*")
	}
}

func nearestFolder(path string) string {
	for !isFolder(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}
