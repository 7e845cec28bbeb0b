package cryptography

import (
	"slices"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A verification is the building of one certificate's chain. The class library repeats it as it finds more issuers
// and revocation lists, and at last with a callback that is told of every problem.
type verification struct {
	trust  *pki.Trust
	leaf   certificate
	others *collection

	chain *pki.Chain
	// current is the first problem, or the last that the callback was told of.
	current         pki.Problem
	callback, state mem.Addr
}

func (c call) verification(h handle) *verification { return get[*verification](c, h) }

func chainFunctions() table {
	reset := func(c call, h handle) result {
		v := c.verification(h)
		v.current = pki.Problem{}
		v.callback = 0
		return success
	}
	return table{
		"X509StoreDestroy":    destroyer(),
		"X509StoreCtxDestroy": destroyer(),
		"X509ChainNew": binding.Func2(func(c call, systemRoots, userRoots handle) handle {
			return c.hold(&pki.Trust{Roots: slices.Concat(c.members(systemRoots), c.members(userRoots))})
		}),
		"X509StoreSetVerifyTime": binding.Func8(setVerifyTime),
		"X509StoreCtxCreate":     binding.Func0(func(c call) handle { return c.hold(new(verification)) }),
		"X509StoreCtxInit":       binding.Func4(startVerification),
		"X509StoreCtxReset":      binding.Func1(reset),
		"X509VerifyCert":         binding.Func1(verifyChain),
		"X509StoreCtxRebuildChain": binding.Func1(func(c call, h handle) result {
			reset(c, h)
			return verifyChain(c, h)
		}),
		"X509StoreCtxSetVerifyCallback": binding.Func3(func(c call, h handle, callback, state mem.Addr) result {
			v := c.verification(h)
			v.callback = callback
			v.state = state
			return success
		}),
		"X509StoreCtxCommitToChain": binding.Func1(func(c call, h handle) result {
			v := c.verification(h)
			v.others.certificates = slices.Clone(v.chain.Elements[1:])
			return success
		}),
		"X509StoreCtxGetAppData":    binding.Func1(func(c call, h handle) mem.Addr { return c.verification(h).state }),
		"X509StoreCtxGetError":      binding.Func1(func(c call, h handle) pki.Status { return c.verification(h).current.Status }),
		"X509StoreCtxGetErrorDepth": binding.Func1(func(c call, h handle) int32 { return int32(c.verification(h).current.Depth) }),
		"X509StoreCtxGetChain": binding.Func1(func(c call, h handle) handle {
			return c.hold(&collection{c.verification(h).chain.Elements})
		}),
		"X509StoreCtxGetSharedUntrusted": binding.Func1(func(c call, h handle) handle { return c.lend(h, c.verification(h).others) }),
		"X509StoreCtxGetCurrentCert": binding.Func1(func(c call, h handle) handle {
			// It is lent as well, because the class library stops downloading when it sees a handle again.
			v := c.verification(h)
			c.lend(h, v.chain.Elements[v.current.Depth])
			return c.hold(v.chain.Elements[v.current.Depth])
		}),
		"X509VerifyCertErrorString": binding.Func1(func(c call, status pki.Status) text { return c.staticText(status.String()) }),
	}
}

// verifyChain returns 1 if there is no problem or the callback lets all pass, 0 if not, and -1 if there is no chain.
func verifyChain(c call, h handle) result {
	v := c.verification(h)
	var err error
	c.thread.Block(func() { v.chain, err = v.trust.Build(v.leaf, v.others.certificates) })
	if c.check(err) != success {
		return -1
	}
	for _, problem := range v.chain.Problems {
		v.current = problem
		if v.callback == 0 {
			return 0
		}
		verdict := result(c.callBack(v.callback, 0, mem.Word(h)))
		if verdict != success {
			return verdict
		}
	}
	return success
}

// fromLocal converts the reading of a clock in the runtime's time zone, which need not be the process's.
func (c call) fromLocal(clock time.Time, isSummer bool) time.Time {
	// A DateTime counts ticks from the year 1, below two bits for its kind.
	const ticksPerSecond, local, localInSummer = 10_000_000, 2 << 62, 3 << 62
	origin := time.Time{}.Unix()
	kind := uint64(local)
	if isSummer {
		kind = localInSummer
	}
	value := c.thread.Stack.Scratch(mem.WordSize)
	mem.Store(value, uint64(clock.Unix()-origin)*ticksPerSecond|kind)
	universal := c.thread.CallCore(contract.DateTimeToUniversalTime, value.Word())
	return time.Unix(int64(universal&^localInSummer)/ticksPerSecond+origin, 0)
}

func setVerifyTime(c call, h handle, year, month, day, hour, minute, second int32, isSummer result) result {
	clock := time.Date(int(year), time.Month(month), int(day), int(hour), int(minute), int(second), 0, time.UTC)
	get[*pki.Trust](c, h).Time = c.fromLocal(clock, isSummer != 0)
	return success
}

func startVerification(c call, h, trust, leaf, others handle) result {
	*c.verification(h) = verification{trust: get[*pki.Trust](c, trust), leaf: c.certificate(leaf), others: get[*collection](c, others)}
	return success
}
