// Package enable makes package gomethod work.
//
// A sandbox needs that before package isolate takes it over. Go initializes this package first, since its path sorts first and it
// imports nothing that isolate does not.
package enable

import (
	"reflect"

	"github.com/vitro/vitro/internal/embed/gomethod"
)

func init() {
	gomethod.Find = reflect.Type.MethodByName
	gomethod.Bind = reflect.Value.Method
}
