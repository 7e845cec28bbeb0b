package pki

import "testing"

func TestOnlyTheHostOfAURIIsConstrained(t *testing.T) {
	for uri, want := range map[string]bool{
		"https://shop.test:8443/a:b": true, "https://user@SHOP.test/": true, "https://shop.test?query": true,
		"https://shop.test:word@other.test/": false, "https://other.test/shop.test": false,
	} {
		if got, status := liesWithin(Value{Tag: uriName, Body: []byte(uri)}, Value{Tag: uriName, Body: []byte("shop.test")}); got != want || status != Valid {
			t.Errorf("%s: got %v (%v), want %v", uri, got, status, want)
		}
	}
}
