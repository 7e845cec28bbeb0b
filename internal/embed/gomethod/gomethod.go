// Package gomethod finds the methods of Go values, in programs that import package enable.
//
// Once a program can find a method by reflection, Go's linker keeps every exported method of every type, which costs the command 3 MB.
// The command passes no values with methods, so the reflection stands behind variables.
package gomethod

import "reflect"

var (
	// Find is [reflect.Type.MethodByName].
	Find = func(reflect.Type, string) (reflect.Method, bool) { return reflect.Method{}, false }
	// Bind is [reflect.Value.Method], for an index that Find has given.
	Bind func(receiver reflect.Value, index int) reflect.Value
)
