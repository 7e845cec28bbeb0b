package globalization

import "testing"

func TestIdentifiersTakeICUsForm(t *testing.T) {
	for name, want := range map[string]string{
		"EN_us":                   "en-US",
		"sr-latn-rs":              "sr-Latn-RS",
		"deu-DEU":                 "de-DE",
		"und":                     "",
		"de-DE-u-co-phonebk":      "de-DE@collation=phonebook",
		"de@Collation=phonebook":  "de@collation=phonebook",
		"th-u-nu-thai-ca-gregory": "th@calendar=gregorian;numbers=thai",
		"en-US-u-va-posix":        "en-US-POSIX",
	} {
		if id, ok := parseIdentifier(name); !ok || id.String() != want {
			t.Errorf("%s gives %q, %t; want %q", name, id, ok, want)
		}
	}
	for _, name := range []string{"en/US", "dé", "overlonglanguage"} {
		if _, ok := parseIdentifier(name); ok {
			t.Errorf("%s is accepted", name)
		}
	}
}
