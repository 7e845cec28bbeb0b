package glibc

import "github.com/vitro/vitro/internal/base/mem"

// Libraries such as Lua report an error by longjmp, also when a callback has called them. That skips frames which are not C's, and
// whoever owns those must know. So in a static process each kind of longjmp first goes to a hook.

var jumpHook mem.Addr //nolint:unused // Assembly reads it.

// HookLongJumps names machine code that gets the two arguments of longjmp, the stack pointer that it is about to restore, and the
// function to go on to. It returns a longjmp that has the hook.
func (l *Library) HookLongJumps(hook mem.Addr) mem.Addr {
	jumpHook = hook
	return interposers[firstJumper]
}
