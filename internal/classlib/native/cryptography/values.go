package cryptography

import (
	"errors"
	"math/big"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// valueFunctions are about the small parts of keys and certificates: a *big.Int, a *[]byte, a pki.OID or a *pki.Extension.
func valueFunctions() table {
	copyOut := binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
		return writeOrMeasure(to, room, *get[*[]byte](c, h))
	})
	all := table{
		"BigNumDestroy":       destroyer(),
		"Asn1ObjectFree":      destroyer(),
		"Asn1OctetStringFree": destroyer(),
		"GetBigNumBytes":      binding.Func1(func(c call, h handle) int32 { return int32(len(get[*big.Int](c, h).Bytes())) }),
		"BigNumToBinary": binding.Func2(func(c call, h handle, to buffer) int32 {
			digits := get[*big.Int](c, h).Bytes()
			return c.fill(to, int32(len(digits)), digits, nil)
		}),
		"GetAsn1StringBytes":  copyOut,
		"GetX509NameRawBytes": copyOut,
		"Asn1OctetStringNew":  binding.Func0(func(c call) handle { return c.hold(new([]byte)) }),
		"Asn1OctetStringSet": binding.Func3(func(c call, h handle, data buffer, size int32) result {
			*get[*[]byte](c, h) = append([]byte(nil), data.Slice(size)...)
			return success
		}),

		"ObjTxt2Obj": binding.Func1(func(c call, name text) handle { return c.holdOID(pki.ParseOID(name.String())) }),
		"ObjTxt2Nid": binding.Func1(func(_ call, name text) int32 { return int32(pki.ParseOID(name.String()).Number()) }),
		// These two are never released, but there are only so many with names.
		"ObjNid2Obj": binding.Func1(func(c call, number int32) handle { return c.holdOID(pki.OIDNumbered(int(number))) }),
		"GetObjectDefinitionByName": binding.Func1(func(c call, name text) handle {
			if oid, ok := pki.OIDNamed(name.String()); ok {
				return c.hold(oid)
			}
			return c.holdOID("")
		}),
		"ObjObj2Txt": binding.Func3(func(c call, to buffer, room int32, h handle) int32 {
			dotted := string(get[pki.OID](c, h))
			writeText(to, room, dotted)
			return int32(len(dotted))
		}),
		"LookupFriendlyNameByOid": binding.Func2(func(c call, oid text, name mem.Ptr[text]) result {
			found := pki.OID(oid.String()).Name()
			if found == "" {
				return 0
			}
			name.Set(c.staticText(found))
			return success
		}),

		"X509ExtensionCreateByObj": binding.Func3(func(c call, oid handle, isCritical result, value handle) handle {
			return c.hold(&pki.Extension{OID: get[pki.OID](c, oid), IsCritical: isCritical != 0, Value: *get[*[]byte](c, value)})
		}),
		"X509ExtensionDestroy": binding.Func1(func(c call, h handle) result {
			c.release(h)
			return success
		}),
		"X509ExtensionGetOid":  binding.Func1(func(c call, h handle) handle { return c.lend(h, get[*pki.Extension](c, h).OID) }),
		"X509ExtensionGetData": binding.Func1(func(c call, h handle) handle { return c.lend(h, &get[*pki.Extension](c, h).Value) }),
		"X509ExtensionGetCritical": binding.Func1(func(c call, h handle) result {
			return platform.BoolOf(get[*pki.Extension](c, h).IsCritical)
		}),
		"X509V3ExtPrint": binding.Func2(describeExtension),
	}
	addEncoders(all, "GetAsn1IntegerDerSize", "EncodeAsn1Integer", func(c call, h handle) ([]byte, error) {
		return *get[*[]byte](c, h), nil
	})
	return all
}

func (c call) holdOID(oid pki.OID) handle {
	if oid == "" {
		return c.holdOrFail(nil, errors.New("unknown object identifier"))
	}
	return c.hold(oid)
}

func describeExtension(c call, to, h handle) result {
	extension := get[*pki.Extension](c, h)
	description, err := extension.Text()
	if errors.Is(err, errors.ErrUnsupported) {
		panic(vm.Unsupported("formatting the extension " + extension.OID.Name()))
	}
	c.stream(to).queue.Add([]byte(description))
	return platform.BoolOf(err == nil)
}
