package types_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/types"
)

var seed = flag.Uint64("seed", 1, "the seed of the random types")

// A library is random C# types, with a model of what they must come to.
type library struct {
	*typestest.World
	random     *rand.Rand
	assembly   *types.Assembly
	source     strings.Builder
	fieldTypes []string
	classes    []*classModel
}

// A classModel follows the rules of C#, not those of the loader.
type classModel struct {
	name string
	base *classModel
	// visible gives the slot that each method name means here. A slot is named for the class and method that began it.
	visible map[string]string
	// bodies gives the method that fills each slot, and interfaces the slot that serves each interface's method.
	bodies, interfaces map[string]string
}

const structCount, classCount, interfaceCount = 60, 60, 4

func generate(t *testing.T) *library {
	t.Logf("-seed=%d", *seed)
	l := &library{random: rand.New(rand.NewPCG(*seed, 0))}
	l.fieldTypes = strings.Fields("byte bool short char int float long double nint decimal Small string object int[] int?")
	l.printf("using System.Runtime.InteropServices; public enum Small : short { }")
	for i := range interfaceCount {
		l.printf("public interface I%d { void M%d(); }", i, i)
	}
	for i := range structCount {
		layout := pick(l, []string{"Sequential", "Sequential", "Auto", "Sequential, Pack = 1", "Sequential, Pack = 2"})
		l.printf("[StructLayout(LayoutKind.%s)] public struct S%d { %s }", layout, i, l.fields())
		if i < structCount/2 {
			l.fieldTypes = append(l.fieldTypes, fmt.Sprint("S", i))
		}
	}
	for i := range classCount {
		l.addClass(fmt.Sprint("C", i))
	}
	l.World = typestest.New(t, sdktest.Library(t, "Random", l.source.String()))
	l.assembly = l.Assembly("Random")
	return l
}

func pick[T any](l *library, among []T) T { return among[l.random.IntN(len(among))] }

func (l *library) printf(format string, args ...any) { fmt.Fprintf(&l.source, format+"\n", args...) }

func (l *library) fields() string {
	var text strings.Builder
	for range l.random.IntN(6) {
		fmt.Fprintf(&text, "public %s F%d; ", pick(l, l.fieldTypes), l.random.Uint32())
	}
	return text.String()
}

func (l *library) addClass(name string) {
	c := &classModel{name: name, visible: map[string]string{}, bodies: map[string]string{}, interfaces: map[string]string{}}
	parents := []string{"object"}
	if len(l.classes) > 0 && l.random.IntN(6) > 0 {
		c.base = pick(l, l.classes)
		parents[0] = c.base.name
		maps.Copy(c.visible, c.base.visible)
		maps.Copy(c.bodies, c.base.bodies)
		maps.Copy(c.interfaces, c.base.interfaces)
	}
	members := l.fields()
	for i := range interfaceCount {
		method := fmt.Sprint("M", i)
		iface := fmt.Sprint("I", i)
		declaration := c.declare(method, l.random.IntN(4))
		members += declaration
		switch choice := l.random.IntN(5); {
		case choice == 0:
			explicit := name + "::" + iface + "." + method
			c.bodies[explicit], c.interfaces[iface] = explicit, explicit
			members += fmt.Sprintf("void %s.%s() { } ", iface, method)
			parents = append(parents, iface)
		case choice == 1 && declaration != "":
			c.interfaces[iface] = c.visible[method]
			parents = append(parents, iface)
		}
	}
	l.printf("public class %s : %s { %s }", name, strings.Join(parents, ", "), members)
	l.classes = append(l.classes, c)
}

// declare overrides a method, hides it, or leaves it alone, and returns the C# for that.
func (c *classModel) declare(method string, choice int) string {
	own := c.name + "::" + method
	switch slot := c.visible[method]; {
	case choice == 0:
		c.visible[method], c.bodies[own] = own, own
		return "public new virtual void " + method + "() { } "
	case choice == 1 && slot != "":
		c.bodies[slot] = own
		return "public override void " + method + "() { } "
	}
	return ""
}

func (c *classModel) derivesFrom(other *classModel) bool {
	return c != nil && (c == other || c.base.derivesFrom(other))
}
