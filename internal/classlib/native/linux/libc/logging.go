package libc

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/classlib/native/linux/system"
)

// A log has what openlog and setlogmask have set. Zeros are the defaults.
type log struct {
	stdio *stdio

	mu       sync.Mutex
	settings logSettings
}

type logSettings struct {
	tag               string
	options, facility int
	// muted has a bit for each severity that is left out.
	muted int
}

const (
	withProcessID, alsoToStandardError = 0x01, 0x20
	severityBits, facilityBits         = 0x07, 0x3F8
)

// change returns the settings as they were.
func (l *log) change(do func(*logSettings)) logSettings {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.settings
	do(&l.settings)
	return before
}

func (l *log) functions() table {
	return table{
		"openlog": func(c call) int {
			l.change(func(s *logSettings) {
				s.tag = cmp.Or(c.text(0), s.tag)
				s.options = c.int(1)
				s.facility = cmp.Or(c.int(2)&facilityBits, s.facility)
			})
			return 0
		},
		"closelog": func(call) int {
			l.change(func(s *logSettings) { s.tag = "" })
			return 0
		},
		"setlogmask": func(c call) int {
			const everySeverity = 0xFF
			before := l.change(func(s *logSettings) {
				if c.int(0) != 0 {
					s.muted = everySeverity ^ c.int(0)
				}
			})
			return everySeverity ^ before.muted
		},
		"syslog": l.writeToLog,
	}
}

func (l *log) writeToLog(c call) int {
	s := l.change(func(*logSettings) {})
	severity := c.int(0) & severityBits
	if s.muted&(1<<severity) != 0 {
		return 0
	}
	tag := cmp.Or(s.tag, system.ProgramTag(c.process))
	message := format(c.text(1), &values{call: c.after(2)})
	if s.options&withProcessID != 0 {
		tag = fmt.Sprintf("%s[%d]", tag, c.process.ID())
	}
	if s.options&alsoToStandardError != 0 {
		l.stdio.writeAll(c, standardError, tag+": "+strings.TrimSuffix(message, "\n")+"\n")
	}
	system.Log(c.platform(), cmp.Or(c.int(0)&facilityBits, s.facility, system.FromUser)|severity, tag, message)
	return 0
}
