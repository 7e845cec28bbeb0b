package pki

import (
	"bytes"
	"slices"
	"strings"
)

// IsForHost reports whether a certificate names a host. Its common name counts only if it lists no hosts.
func (c *Certificate) IsForHost(host string) bool {
	patterns := textsTagged(c.altNames, dnsName)
	if patterns == nil {
		patterns = c.Subject.values(commonName)
	}
	host = lowerASCII(host)
	return host != "" && host[0] != '.' && !strings.Contains(host, "\x00") &&
		slices.ContainsFunc(patterns, func(pattern string) bool { return matchesHost(lowerASCII(pattern), host) })
}

// matchesHost lets a star stand for the whole first label, if two more follow.
func matchesHost(pattern, host string) bool {
	domain, isWild := strings.CutPrefix(pattern, "*.")
	if !isWild || !isHostName(domain, "") {
		return pattern == host
	}
	label, rest, _ := strings.Cut(host, ".")
	return rest == domain && (label == "*" || isLabel(label, ""))
}

func isLabel(label, alsoAllowed string) bool {
	return label != "" && strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-"+alsoAllowed) == ""
}

// isHostName reports whether a name in lower case has two or more labels, and all are well formed.
func isHostName(name, alsoAllowed string) bool {
	labels := strings.Split(name, ".")
	return len(labels) > 1 && !slices.ContainsFunc(labels, func(label string) bool {
		return !isLabel(label, alsoAllowed) || label[0] == '-' || label[len(label)-1] == '-'
	})
}

// IsForAddress reports whether a certificate names an IP address, which is given in both forms.
func (c *Certificate) IsForAddress(address []byte, text string) bool {
	isAddress := func(name Value) bool { return name.Tag == addressName && bytes.Equal(name.Body, address) }
	isText := func(name string) bool { return lowerASCII(name) == lowerASCII(text) }
	return slices.ContainsFunc(c.altNames, isAddress) || slices.ContainsFunc(c.Subject.values(commonName), isText)
}
