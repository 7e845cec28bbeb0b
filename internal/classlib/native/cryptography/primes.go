package cryptography

import (
	"crypto/rand"
	"crypto/rsa"
	"io"
	"math/big"
	"sync"
)

// A search for large primes can take minutes, and must not outlast an embedded runtime. It stops at its next need of random bytes.

// generateRSA leaves the work to crypto/rsa where that is over in a moment, or the process ends with the runtime. That package
// reads no random source but its own, so nothing can stop it, and it cannot serve a runtime with entropy of its own.
func (c call) generateRSA(bits int) (*rsa.PrivateKey, error) {
	const mostQuickBits = 2048
	if !c.process.IsConfined() || bits <= mostQuickBits && !c.process.HasOwnEntropy() {
		return rsa.GenerateKey(rand.Reader, bits)
	}
	return searchRSA(c.process.Entropy(c.thread), bits)
}

func searchRSA(random io.Reader, bits int) (*rsa.PrivateKey, error) {
	const publicExponent = 65537
	one := big.NewInt(1)
	for {
		p, err := randomPrime(random, (bits+1)/2)
		if err != nil {
			return nil, err
		}
		q, err := randomPrime(random, bits/2)
		if err != nil {
			return nil, err
		}
		pLess := new(big.Int).Sub(p, one)
		qLess := new(big.Int).Sub(q, one)
		order := new(big.Int).Mul(pLess, qLess)
		order.Div(order, new(big.Int).GCD(nil, nil, pLess, qLess))
		d := new(big.Int).ModInverse(big.NewInt(publicExponent), order)
		if d == nil {
			continue
		}
		key := &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: publicExponent}, D: d, Primes: []*big.Int{p, q}}
		key.Precompute()
		return key, key.Validate()
	}
}

// smallPrimes is their product, which rules out most candidates far more cheaply than a test does.
var smallPrimes = sync.OnceValue(func() *big.Int {
	const limit = 1 << 13
	product := big.NewInt(1)
	for n := range int64(limit) {
		if factor := big.NewInt(n); factor.ProbablyPrime(0) {
			product.Mul(product, factor)
		}
	}
	return product
})

// randomPrime sets the two highest bits, so that the product of two has all of theirs.
func randomPrime(random io.Reader, bits int) (*big.Int, error) {
	// With the Lucas test that follows them, these are enough Miller-Rabin rounds for random primes.
	const rounds = 5
	bytes := make([]byte, (bits+7)/8)
	for {
		if _, err := io.ReadFull(random, bytes); err != nil {
			return nil, err
		}
		candidate := new(big.Int).SetBytes(bytes)
		candidate.Rsh(candidate, uint(8*len(bytes)-bits))
		for _, bit := range []int{0, bits - 2, bits - 1} {
			candidate.SetBit(candidate, bit, 1)
		}
		hasSmallFactor := new(big.Int).GCD(nil, nil, candidate, smallPrimes()).BitLen() > 1
		if !hasSmallFactor && candidate.ProbablyPrime(rounds) {
			return candidate, nil
		}
	}
}
