// Package environment answers for the system: its variables, its processors and the texts of its errors.
package environment

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/corelib/win32"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	process *platform.Process
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{environmentFunctions}}

// Functions returns those that CoreLib calls.
func Functions(process *platform.Process) binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, process} })
}

func environmentFunctions() table {
	return table{
		"FormatMessageW":                binding.Func7(call.formatMessage),
		"Environment_GetProcessorCount": binding.Func0(func(c call) int32 { return int32(c.process.Processors()) }),

		"GetEnvironmentVariableW": binding.Func3(call.getVariable),
		"SetEnvironmentVariableW": binding.Func2(func(c call, name, value qcall.UTF16) qcall.Bool {
			if value != 0 {
				c.thread.Memory.RefuseIfOverdrawn()
			}
			growth := c.process.Environment.Set(name.String(), value.String(), value != 0)
			c.thread.Runtime.Budget.Overdraw(mem.Size(growth))
			return 1
		}),
		"GetEnvironmentStringsW": binding.Func0(func(c call) mem.Addr {
			chars := qcall.Widen(strings.Join(append(c.process.Environment.All(), "", ""), "\x00"))
			block := c.thread.Memory.Malloc(mem.Size(2 * len(chars)))
			copy(mem.Slice[uint16](block, len(chars)), chars)
			return block
		}),
		"FreeEnvironmentStringsW": binding.Func1(func(c call, block mem.Addr) qcall.Bool {
			c.thread.Memory.Free(block)
			return 1
		}),
	}
}

func (c call) getVariable(name qcall.UTF16, buffer mem.Ptr[uint16], capacity int32) int32 {
	value, ok := c.process.Environment.Lookup(name.String())
	if !ok || strings.Contains(name.String(), "=") {
		c.process.Grants.Refuse(platform.ToSeeVariable, name.String())
		win32.SetLastError(c.thread, win32.ErrorNoVariable)
		return 0
	}
	chars := append(qcall.Widen(value), 0)
	if len(chars) > int(capacity) {
		return int32(len(chars))
	}
	return int32(copy(buffer.Slice(capacity), chars) - 1)
}

// formatMessage gives the system's text for an error. CoreLib asks for nothing else, unless its buffer has proved too small.
func (c call) formatMessage(flags uint32, _ mem.Addr, code win32.Error, _ int32, buffer mem.Ptr[uint16], capacity int32, _ mem.Addr) int32 {
	const allocates, fromString, fromModule = 0x100, 0x400, 0x800
	if flags&(allocates|fromString|fromModule) != 0 {
		panic(vm.Unsupported(fmt.Sprintf("FormatMessageW with the flags %#x", flags)))
	}
	chars := utf16.Encode([]rune(win32.Message(code) + "\x00"))
	if len(chars) > int(capacity) {
		win32.SetLastError(c.thread, win32.ErrorBufferTooSmall)
		return 0
	}
	return int32(copy(buffer.Slice(capacity), chars) - 1)
}
