package rawfunc_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/embed/rawfunc"
)

var errEcho = errors.New("echo")

func randomValue(random *rand.Rand) reflect.Value {
	n := random.Int64()
	all := []any{
		n%2 == 0, int8(n), uint16(n), int32(n), uint32(n), n, float32(n), float64(n), float32(n), float64(n), fmt.Sprint(n),
	}
	return reflect.ValueOf(all[random.IntN(len(all))])
}

func bitsOf(v reflect.Value) uint64 {
	switch {
	case v.Kind() == reflect.Float32:
		return uint64(math.Float32bits(float32(v.Float())))
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.Bool():
		return 1
	}
	return 0
}

// TestArgumentsArriveAsGoPassesThem has package reflect make the calls, with enough arguments to overflow both kinds of register.
func TestArgumentsArriveAsGoPassesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	made := 0
	for range 1000 {
		args := []reflect.Value{reflect.ValueOf(t.Context())}
		params := []reflect.Type{reflect.TypeFor[context.Context]()}
		for range random.IntN(50) {
			args = append(args, randomValue(random))
			params = append(params, args[len(args)-1].Type())
		}
		result := randomValue(random)
		g := reflect.FuncOf(params, []reflect.Type{result.Type(), reflect.TypeFor[error]()}, false)
		f := rawfunc.Make(g, func(in rawfunc.Args) (rawfunc.Result, error) {
			if in.Context() != t.Context() {
				t.Errorf("%v: the context is another", g)
			}
			for i, want := range args[1:] {
				isSame := readsAs(&in, want)
				if !isSame {
					t.Errorf("%v: argument %d is not %v", g, i+1, want)
				}
			}
			if result.Kind() == reflect.String {
				return rawfunc.Result{Text: result.String()}, errEcho
			}
			return rawfunc.Result{Bits: bitsOf(result)}, errEcho
		})
		if !f.IsValid() {
			continue
		}
		made++
		out := f.Call(args)
		if !out[0].Equal(result) || !errors.Is(out[1].Interface().(error), errEcho) {
			t.Errorf("%v: got %v and %v, want %v", g, out[0], out[1], result)
		}
	}
	if made < 800 {
		t.Errorf("only %d of the functions were made", made)
	}
}

func readsAs(in *rawfunc.Args, want reflect.Value) bool {
	if want.Kind() == reflect.String {
		return in.Text() == want.String()
	}
	unused := 64 - 8*want.Type().Size()
	return in.Bits()<<unused == bitsOf(want)<<unused
}

func grow(depth int) byte {
	var room [1 << 10]byte
	if depth > 0 {
		room[depth] = grow(depth - 1)
	}
	return room[depth/2]
}

// TestStringsSurviveCollections passes strings that nothing else refers to, in registers and on the stack, which moves meanwhile.
func TestStringsSurviveCollections(t *testing.T) {
	type join func(a, b, c, d, e, f string) (string, error)
	f := rawfunc.Make(reflect.TypeFor[join](), func(in rawfunc.Args) (result rawfunc.Result, _ error) {
		grow(200)
		runtime.GC()
		for range 1000 {
			runtime.KeepAlive(strings.Repeat("?", 64))
		}
		for range 6 {
			result.Text += in.Text()[:1]
		}
		return result, nil
	}).Interface().(join)
	fresh := func(letter string) string { return strings.Repeat(letter, 64) }
	got, err := f(fresh("a"), fresh("b"), fresh("c"), fresh("d"), fresh("e"), fresh("f"))
	if got != "abcdef" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}
