package platform

import (
	"slices"
	"strings"
	"sync"
)

// An Environment is a runtime's own copy of the environment variables. Changing it leaves those of the process alone.
type Environment struct {
	mu        sync.Mutex
	variables []string
}

// All returns the variables, in the form NAME=VALUE.
func (e *Environment) All() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.variables)
}

// Lookup returns the value of a variable, if it is set.
func (e *Environment) Lookup(name string) (string, bool) {
	for _, variable := range e.All() {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// Set sets a variable, or removes it. It returns by how many bytes that has made the environment grow.
func (e *Environment) Set(name, value string, isSet bool) (growth int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	prefix := name + "="
	e.variables = slices.DeleteFunc(e.variables, func(variable string) bool {
		if !strings.HasPrefix(variable, prefix) {
			return false
		}
		growth -= len(variable)
		return true
	})
	if isSet {
		e.variables = append(e.variables, prefix+value)
		growth += len(prefix) + len(value)
	}
	return growth
}

// Clone returns a copy, which changes apart from this one.
func (e *Environment) Clone() *Environment { return &Environment{variables: e.All()} }
