package main

import (
	"slices"
	"time"
)

type entry struct {
	amount  int64
	earlier *entry
}

type account struct {
	note   []byte
	latest *entry
}

func newAccount(amount int64) *account {
	return &account{note: make([]byte, 16+amount%64), latest: &entry{amount, &entry{amount: amount - 1}}}
}

// replaceAccounts is the work of accounts.cs.
func replaceAccounts() (s spread) {
	const accounts, batches, batch = 1_500_000, 400_000, 16
	ledger := make([]*account, accounts)
	for i := range ledger {
		ledger[i] = newAccount(int64(i))
	}
	waits := make([]time.Duration, batches)
	random := uint64(1)
	last := time.Now()
	for i := range waits {
		for range batch {
			random = random*6364136223846793005 + 1442695040888963407
			index := random >> 33 % accounts
			ledger[index] = newAccount(ledger[index].latest.amount + 1)
		}
		now := time.Now()
		waits[i] = now.Sub(last)
		last = now
	}
	slices.Sort(waits)
	longer := batches
	for i := range s {
		longer /= 10
		s[i] = float64(waits[batches-1-longer]) / float64(time.Millisecond)
	}
	return s
}
