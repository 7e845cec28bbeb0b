package metadata

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ParseAssemblyName parses a display name such as "Lib, Version=1.2.0.0, Culture=neutral, PublicKeyToken=null".
// Attributes that it does not know are ignored, as on .NET.
func ParseAssemblyName(text string) (AssemblyName, error) {
	name, err := parseAssemblyName(text)
	if err != nil {
		return AssemblyName{}, fmt.Errorf("invalid assembly name %q: %w", text, err)
	}
	return name, nil
}

func parseAssemblyName(text string) (name AssemblyName, err error) {
	name.Version = AnyVersion()
	if name.Name, text, err = cutNamePart(text); err != nil {
		return name, err
	}
	if name.Name == "" {
		return name, errors.New("the name is empty")
	}
	for text != "" {
		var key, value string
		if key, text, err = cutNamePartAfter(',', text); err != nil {
			return name, err
		}
		if value, text, err = cutNamePartAfter('=', text); err != nil {
			return name, err
		}
		if err = name.set(strings.ToLower(key), value); err != nil {
			return name, err
		}
	}
	return name, nil
}

func cutNamePartAfter(separator byte, text string) (part, rest string, err error) {
	if text == "" || text[0] != separator {
		return "", "", fmt.Errorf("%q is missing", separator)
	}
	return cutNamePart(text[1:])
}

// cutNamePart reads a word, which may be quoted, and the space around it.
func cutNamePart(text string) (part, rest string, err error) {
	text = strings.TrimSpace(text)
	ends := ",="
	quoted := text != "" && (text[0] == '"' || text[0] == '\'')
	if quoted {
		ends, text = text[:1], text[1:]
	}
	var word []byte
	for ; text != "" && strings.IndexByte(ends, text[0]) < 0; text = text[1:] {
		c := text[0]
		if c == '\\' {
			if text = text[1:]; text == "" || strings.IndexByte(nameEscapes, text[0]) < 0 {
				return "", "", errors.New("a backslash escapes nothing")
			}
			c = nameSpecials[strings.IndexByte(nameEscapes, text[0])]
		}
		word = append(word, c)
	}
	switch {
	case !quoted:
		return strings.TrimSpace(string(word)), text, nil
	case text == "":
		return "", "", errors.New("a quote is not closed")
	}
	return string(word), strings.TrimSpace(text[1:]), nil
}

func (n *AssemblyName) set(key, value string) (err error) {
	switch key {
	case "version":
		n.Version, err = parseVersion(value)
	case "culture":
		if !strings.EqualFold(value, "neutral") {
			n.Culture = value
		}
	case "publickey", "publickeytoken":
		if value == "" || strings.EqualFold(value, "null") {
			return nil
		}
		if key == "publickey" {
			n.Flags |= AssemblyHasPublicKey
		} else if len(value) != hex.EncodedLen(publicKeyTokenSize) {
			return errors.New("a public key token has 16 digits")
		}
		n.PublicKey, err = hex.DecodeString(value)
	case "retargetable":
		if strings.EqualFold(value, "yes") {
			n.Flags |= AssemblyRetargetable
		}
	case "contenttype":
		if strings.EqualFold(value, "WindowsRuntime") {
			n.Flags |= AssemblyWindowsRuntime
		}
	}
	return err
}

func parseVersion(text string) (Version, error) {
	version := AnyVersion()
	parts := strings.Split(text, ".")
	if len(parts) < 2 || len(parts) > len(version) {
		return version, errors.New("a version has two to four numbers")
	}
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return version, fmt.Errorf("%q is not a number from 0 to 65535", part)
		}
		version[i] = uint16(number)
	}
	return version, nil
}
