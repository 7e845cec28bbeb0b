package pki

import "testing"

func TestTheTrueHostOfAURIIsConstrained(t *testing.T) {
	trees := []subtree{{base: Value{Tag: uriName, Body: []byte("shop.test")}}}
	permits := &Certificate{permitted: trees}
	excludes := &Certificate{excluded: trees}
	for _, test := range []struct {
		issuer *Certificate
		uri    string
		want   Status
	}{
		{permits, "https://shop.test:8443/a:b", Valid},
		{permits, "https://shop.test:word@other.test/", NameNotPermitted},
		{excludes, "https://user@SHOP.test/", NameExcluded},
		{excludes, "https://shop.test?query", NameExcluded},
		{excludes, "https://shop.test/a:b", NameExcluded},
		{excludes, "https://other.test/shop.test", Valid},
	} {
		if got := test.issuer.constrain([]Value{{Tag: uriName, Body: []byte(test.uri)}}); got != test.want {
			t.Errorf("%s: got %v, want %v", test.uri, got, test.want)
		}
	}
}
