package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

func checkSeccomp() error {
	if !seccomp.Supported() {
		return errors.New("a sandbox needs seccomp's filters, and this kernel or container has none")
	}
	return nil
}

// filterFor returns the program that judges the system calls of a process with some id.
//
// The library tests the next call's number without loading it again, after a condition on an argument has failed. So each call that
// has conditions gets a program of its own, whose last instruction, which would allow it, gives way to the next program.
func filterFor(policy Policy, id int) (filter []bpf.Instruction, err error) {
	processor, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	allowed := slices.DeleteFunc(allowedCalls(policy), func(name string) bool {
		_, exists := processor.SyscallNames[name]
		return !exists
	})
	var groups []seccomp.SyscallGroup
	for name, errno := range absentCalls(policy) {
		groups = append(groups, seccomp.SyscallGroup{Names: []string{name}, Action: seccomp.ActionErrno | seccomp.Action(errno)})
	}
	narrowed := refusals(policy, id)
	for _, name := range slices.Sorted(maps.Keys(narrowed)) {
		group := seccomp.SyscallGroup{Action: seccomp.ActionErrno}
		for _, conditions := range narrowed[name] {
			group.NamesWithCondtions = append(group.NamesWithCondtions, seccomp.NameWithConditions{Name: name, Conditions: conditions})
		}
		groups = append(groups, group)
	}
	for _, group := range groups {
		program, err := assemble(group, seccomp.ActionAllow)
		if err != nil {
			return nil, err
		}
		filter = append(filter, program[:len(program)-1]...)
	}
	last, err := assemble(seccomp.SyscallGroup{Names: allowed, Action: seccomp.ActionAllow}, seccomp.ActionErrno)
	return append(filter, last...), err
}

func assemble(group seccomp.SyscallGroup, otherwise seccomp.Action) ([]bpf.Instruction, error) {
	policy := seccomp.Policy{DefaultAction: otherwise, Syscalls: []seccomp.SyscallGroup{group}}
	return policy.Assemble()
}

// enforceFilter binds all threads, or fails.
func enforceFilter(policy Policy) error {
	filter, err := filterFor(policy, os.Getpid())
	if err != nil {
		return fmt.Errorf("making the filter of system calls: %w", err)
	}
	raw, err := bpf.Assemble(filter)
	if err != nil {
		return fmt.Errorf("assembling the filter of system calls: %w", err)
	}
	instructions := make([]unix.SockFilter, len(raw))
	for i, each := range raw {
		instructions[i] = unix.SockFilter{Code: each.Op, Jt: each.Jt, Jf: each.Jf, K: each.K}
	}
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	// Without the second flag, a thread that cannot be bound is reported as if by success.
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	runtime.KeepAlive(instructions)
	if errno != 0 {
		return fmt.Errorf("enforcing the filter of system calls: %w", errno)
	}
	return nil
}
