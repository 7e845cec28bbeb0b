package vitro_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/vitro/vitro"
)

// drain returns up to some items and errors, as text.
func drain[T any](sequence iter.Seq2[T, error], most int) (all []string) {
	for item, err := range sequence {
		if err != nil {
			all = append(all, err.Error())
		} else {
			all = append(all, fmt.Sprint(item))
		}
		if len(all) == most {
			break
		}
	}
	return all
}

func testManagedSequencesComeOut(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	ended := must(vitro.Func[func() (int, error)](lib, "Sequences::Ended"))
	count := must(vitro.Func[func(ctx, int32) (iter.Seq2[int32, error], error)](lib, "Sequences::Count"))
	numbers := must(count(t.Context(), 5))
	equal(t, drain(numbers, 3), []string{"5", "6", "7"})
	equal(t, drain(numbers, 1), []string{"5"})
	equal(t, must(ended()), 2)

	words := must(vitro.Func[func(bool) (iter.Seq2[string, error], error)](lib, "Sequences::Words"))
	equal(t, drain(must(words(false)), 9), []string{"one", "two"})
	equal(t, drain(must(words(true)), 9), []string{"one", "two", "System.FormatException: no third"})
	equal(t, drain(must(words(true)), 1), []string{"one"})
	equal(t, must(ended()), 5)

	type pair struct {
		N    int
		Text string
	}
	pairs := must(vitro.Func[func() (iter.Seq2[pair, error], error)](lib, "Sequences::Pairs"))
	equal(t, drain(must(pairs()), 9), []string{"{1 a}", "{2 b}"})
	equal(t, drain(must(must(vitro.Func[func() (iter.Seq2[int, error], error)](lib, "Sequences::None"))()), 9), nil)
	wantError(t, failure(vitro.Func[func() (iter.Seq[int], error)](lib, "Sequences::None")), "take it as iter.Seq2[int, error]")
}

func testASequenceEndsWithItsContext(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	for i, name := range []string{"Sequences::Stall", "Sequences::Count"} {
		cancellable, cancel := context.WithCancel(t.Context())
		var sequence iter.Seq2[int32, error]
		if i == 0 {
			sequence = must(must(vitro.Func[func(ctx) (iter.Seq2[int32, error], error)](lib, name))(cancellable))
		} else {
			sequence = must(must(vitro.Func[func(ctx, int) (iter.Seq2[int32, error], error)](lib, name))(cancellable, 0))
		}
		var last error
		for _, last = range sequence {
			go cancel()
		}
		cancel()
		wantCause(t, last, context.Canceled)
		equal(t, must(lib.Call(t.Context(), "Sequences::Ended")), any(int32(i+1)))
	}
}

func testGoSequencesGoIn(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	var log []string
	words := func(yield func(string) bool) {
		defer func() { log = append(log, "end") }()
		for i := 0; ; i++ {
			log = append(log, fmt.Sprint(i))
			wantsMore := yield(fmt.Sprint("w", i))
			if !wantsMore {
				return
			}
		}
	}
	take := must(vitro.Func[func(ctx, iter.Seq[string], int) (string, error)](lib, "Sequences::Take"))
	equal(t, must(take(t.Context(), words, 2)), "w0,w1")
	equal(t, log, []string{"0", "1", "end"})
	equal(t, must(take(t.Context(), nil, 2)), "")
	wantError(t, failure(take(t.Context(), func(func(string) bool) { panic("oops") }, 2)), "panicked: oops")

	numbers := slices.Values([]int{1, 2, 3})
	broken := errors.New("broken")
	failing := func(yield func(int, error) bool) { _ = yield(1, nil) && yield(0, broken) }
	channel := func(capacity int) <-chan int {
		c := make(chan int, capacity)
		go func() {
			defer close(c)
			for n := range numbers {
				c <- n
			}
		}()
		return c
	}
	equal(t, must(lib.Call(t.Context(), "Sequences::Twice", numbers)), any("6 3"))
	equal(t, must(lib.Call(t.Context(), "Sequences::Twice", channel(0))), any("6 0"))
	equal(t, must(lib.Call(t.Context(), "Sequences::Untyped", numbers)), any("1,2,3"))
	for _, source := range []any{numbers, channel(0), channel(3)} {
		equal(t, must(lib.Call(t.Context(), "Sequences::Sum", source)), any(int32(6)))
	}
	for _, name := range []string{"Sequences::Sum", "Sequences::Twice"} {
		wantCause(t, failure(lib.Call(t.Context(), name, failing)), broken)
	}
	equal(t, must(lib.Call(t.Context(), "Sequences::GiveUp", make(chan int))), any("cancelled"))

	cancellable, cancel := context.WithCancel(t.Context())
	stalled := make(chan int)
	go func() {
		stalled <- 1
		cancel()
	}()
	wantCause(t, failure(lib.Call(cancellable, "Sequences::Twice", stalled)), context.Canceled)
	equal(t, must(lib.Call(t.Context(), "Sequences::Grow", []int32{1, 2, 3})), any(int32(10)))
	equal(t, must(lib.Call(t.Context(), "Sequences::Distinct", []string{"a", "b", "a"})), any(int32(2)))
}

func testAnEnumeratorThatIgnoresItsTokenIsDisposedOfLater(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	cancellable, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan struct{})
	behindGate := must(vitro.Func[func(ctx, func(), func()) (iter.Seq2[int, error], error)](lib, "Sequences::BehindGate"))
	cancelSoon := func() { time.AfterFunc(200*time.Millisecond, cancel) }
	equal(t, drain(must(behindGate(cancellable, cancelSoon, func() { close(ended) })), 9), []string{"context canceled"})
	must(lib.Call(t.Context(), "Sequences::OpenGate"))
	<-ended
}

func testACancelledCallGivesItsSequencesBack(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	for _, name := range []string{"Sequences::Sum", "Sequences::SumLater"} {
		cancellable, cancel := context.WithCancel(t.Context())
		ended := make(chan struct{})
		endless := func(yield func(int) bool) {
			defer close(ended)
			for wantsMore := true; wantsMore; wantsMore = yield(0) {
				cancel()
			}
		}
		wantCause(t, failure(lib.Call(cancellable, name, endless)), context.Canceled)
		<-ended
		cancel()
	}
}

func testAnIteratorEndsWithAnEnumeratorThatIsDropped(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	ended := make(chan struct{})
	must(lib.Call(t.Context(), "Sequences::Peek", func(yield func(int) bool) {
		yield(1)
		close(ended)
	}))
	passUntil(t, lib, ended)
}
