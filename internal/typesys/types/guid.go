package types

import (
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/format/metadata"
)

const interopServices = "System.Runtime.InteropServices"

// guidNamespace is the namespace of the name-based UUIDs (RFC 9562, version 3) that .NET gives to types.
const guidNamespace = "\x69\xF9\xCB\xC9\xDA\x05\x11\xD1\x94\x08\x00\x00\xF8\x08\x34\x60"

// GUID returns what the GuidAttribute of t's definition says, or else the GUID that .NET derives for it.
func (t *Type) GUID() (guid metadata.GUID) {
	if t.def == nil {
		return guid
	}
	if attribute, ok := t.def.assembly.module.FindAttribute(t.def.token, interopServices, "GuidAttribute"); ok {
		digits, _ := hex.DecodeString(strings.ReplaceAll(attribute.TextArgument(), "-", "")) // Compilers have checked it.
		copy(guid[:], digits)
	} else {
		guid = md5.Sum(append([]byte(guidNamespace), t.def.guidName()...))
		guid[6] = guid[6]&0x0F | 0x30 // the version
		guid[8] = guid[8]&0x3F | 0x80 // the variant
	}
	// Its first three fields are little-endian in memory.
	slices.Reverse(guid[0:4])
	slices.Reverse(guid[4:6])
	slices.Reverse(guid[6:8])
	return guid
}

// guidName is what is hashed: the type's name, and then an interface's members or any other type's assembly.
func (d *typeDef) guidName() []byte {
	name := appendWords(nil, utf16.Encode([]rune(d.self.FullName()))...)
	if d.self.IsInterface() {
		name = d.appendComMembers(name)
	} else {
		name = d.assembly.appendTypeLibrary(name)
	}
	if len(name)%2 != 0 {
		name = append(name, 0)
	}
	return name
}

func appendWords(data []byte, words ...uint16) []byte {
	for _, word := range words {
		data = binary.LittleEndian.AppendUint16(data, word)
	}
	return data
}

func (a *Assembly) appendTypeLibrary(data []byte) []byte {
	identity, _ := a.module.Assembly()
	name := strings.NewReplacer(".", "_", " ", "_").Replace(strings.ToLower(identity.Name))
	data = append(appendWords(data, utf16.Encode([]rune(name))...), "TypeLib"...)
	// The major version does stand twice.
	v := identity.Version
	data = appendWords(data, v[0], v[0], v[2], v[3])
	if v[1] != 0 {
		data = appendWords(data, v[1])
	}
	return append(data, identity.PublicKey...)
}

func (d *typeDef) appendComMembers(data []byte) []byte {
	module := d.assembly.module
	for _, m := range d.self.Methods() {
		if !m.IsPublic() || m.IsGeneric() || isHiddenFromCom(module, m.Token()) {
			continue
		}
		sig := must(metadata.ParseMethodSig(m.def.blob()))
		data = append(data, spellMethod(module, &sig)...)
		for row := range module.Params(m.Token()).All() {
			if param := module.Param(row); param.Sequence != 0 {
				data = append(data, byte(param.Flags))
			}
		}
	}
	for f := range d.allFields {
		if f.flags.Access() == metadata.AccessPublic && !isHiddenFromCom(module, f.token) {
			sig := must(metadata.ParseFieldSig(f.blob()))
			data = append(data, spellType(module, &sig)...)
		}
	}
	return data
}

func isHiddenFromCom(module *metadata.Module, member metadata.Token) bool {
	attribute, ok := module.FindAttribute(member, interopServices, "ComVisibleAttribute")
	return ok && metadata.ParseArguments(attribute.Value, metadata.ElementBoolean).Fixed[0].Number == 0
}

// spellMethod and spellType write a signature in the early form of IL's syntax that the hash is of.
func spellMethod(module *metadata.Module, sig *metadata.MethodSig) string {
	text := spellType(module, &sig.Result) + "(" + spellTypes(module, sig.Params) + ")"
	if sig.Convention.Has(metadata.ConventionHasThis) {
		return "instance " + text
	}
	return text
}

func spellTypes(module *metadata.Module, all []metadata.TypeSig) string {
	texts := make([]string, len(all))
	for i := range all {
		texts[i] = spellType(module, &all[i])
	}
	return strings.Join(texts, ",")
}

var elementSpellings = [...]string{
	metadata.ElementVoid: "void", metadata.ElementBoolean: "bool", metadata.ElementChar: "wchar",
	metadata.ElementI1: "int8", metadata.ElementI2: "int16", metadata.ElementI4: "int32", metadata.ElementI8: "int64",
	metadata.ElementU1: "unsigned int8", metadata.ElementU2: "unsigned int16",
	metadata.ElementU4: "unsigned int32", metadata.ElementU8: "unsigned int64",
	metadata.ElementR4: "float32", metadata.ElementR8: "float64", metadata.ElementI: "int", metadata.ElementU: "unsigned int",
	metadata.ElementString: "class System.String", metadata.ElementObject: "class System.Object", metadata.ElementTypedByRef: "refany",
	metadata.ElementClass: "class ", metadata.ElementValueType: "value class ",
	metadata.ElementModReq: "required_modifier ", metadata.ElementModOpt: "optional_modifier ",
	metadata.ElementPtr: "*", metadata.ElementByRef: "&", metadata.ElementSZArray: "[]", metadata.ElementPinned: " pinned",
	metadata.ElementVar: "!", metadata.ElementMVar: "!!",
}

func spellType(module *metadata.Module, sig *metadata.TypeSig) string {
	word := elementSpellings[sig.Element]
	switch sig.Element {
	case metadata.ElementClass, metadata.ElementValueType:
		return word + qualify(module.TypeName(sig.Token))
	case metadata.ElementModReq, metadata.ElementModOpt:
		return word + qualify(module.TypeName(sig.Token)) + " " + spellType(module, sig.Inner)
	case metadata.ElementVar, metadata.ElementMVar:
		return fmt.Sprint(word, sig.Index)
	case metadata.ElementGenericInst:
		return spellType(module, sig.Inner) + "<" + spellTypes(module, sig.Args) + ">"
	case metadata.ElementArray:
		return spellType(module, sig.Inner) + "[" + strings.Repeat(",", sig.Shape.Rank-1) + "]"
	case metadata.ElementFnPtr:
		return "fnptr " + spellMethod(module, sig.Method)
	}
	if sig.Inner != nil {
		return spellType(module, sig.Inner) + word
	}
	return word
}
