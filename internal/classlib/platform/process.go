package platform

import (
	"slices"
	"strconv"

	"github.com/vitro/vitro/internal/base/linux/container"
)

// A Process is one runtime's view of the process that it runs in. Several runtimes may share a process, each with its own view.
type Process struct {
	Environment *Environment
	Files       *FileSystem
	// Grants is nil unless the runtime is confined. It does not change.
	Grants *Grants
	// OwnVariables are those of the Environment that child processes do not inherit, as NAME=VALUE. They do not change.
	OwnVariables []string
	// Self is nil if the process's own executable starts the program again. It does not change.
	Self Self
	// Writing is nil if there is no limit on the bytes written. It does not change.
	Writing *Allowance

	hidesHost bool
	waiters   waiters
}

// NewProcess takes environment variables of the form NAME=VALUE. With no grants, the runtime reaches all that the process does.
func NewProcess(variables []string, inMemory Folder, grants *Grants) *Process {
	return &Process{
		Environment: &Environment{variables: slices.Clone(variables)},
		Files:       &FileSystem{inMemory: inMemory, grants: grants},
		Grants:      grants,
		Writing:     newAllowance(grants),
		hidesHost:   grants != nil && !grants.revealsHost(),
	}
}

// IsConfined reports whether the runtime reaches less than its process does.
func (p *Process) IsConfined() bool { return p.Grants != nil }

// HasNetwork reports whether the runtime may use the network.
func (p *Process) HasNetwork() bool { return p.Grants == nil || p.Grants.Network }

// Dials reports whether the runtime's outgoing connections are made by the Dial of its grants.
func (p *Process) Dials() bool { return p.Grants != nil && p.Grants.Dial != nil }

// HasProcesses reports whether the runtime may start and see other processes.
func (p *Process) HasProcesses() bool { return p.Grants == nil || p.Grants.Processes }

// HasNativeLibraries reports whether the grants let the runtime load native code.
func (p *Process) HasNativeLibraries() bool { return p.Grants == nil || p.Grants.NativeLibraries }

// Processors returns how many processors a program should plan for.
func (p *Process) Processors() int {
	text, _ := p.Environment.Lookup("DOTNET_PROCESSOR_COUNT")
	if count, err := strconv.ParseUint(text, 10, 16); err == nil && count > 0 {
		return int(count)
	}
	return container.Current().Processors()
}
