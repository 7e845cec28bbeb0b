package attributes

import (
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An argumentReader reads the values in a custom attribute's blob (II.23.3).
type argumentReader struct {
	thread   *vm.Thread
	loader   *loader.Loader
	blob     metadata.BlobReader
	assembly *types.Assembly
}

func (r *argumentReader) declaredType() *types.Type {
	switch element := metadata.ElementType(r.blob.Byte()); {
	case element.FixedSize() > 0:
		return r.thread.Types.Primitive(types.Kind(element))
	case element == metadata.ElementString:
		return r.thread.Types.Core.String
	case element == metadata.ElementSystemType:
		return r.thread.Types.Core.Type
	case element == metadata.ElementBoxed:
		return r.thread.Types.Core.Object
	case element == metadata.ElementSZArray:
		return r.declaredType().Vector()
	case element == metadata.ElementEnum:
		if name, ok := r.blob.SerString(); ok {
			return r.loader.TypeNamed(r.thread, name, r.assembly, nil)
		}
	}
	panic(&metadata.FormatError{Reason: "an attribute's argument has no valid type"})
}

func (r *argumentReader) boxed(of *types.Type) vm.Object {
	value := r.thread.Stack.Scratch(of.Size())
	r.read(of, value)
	return r.thread.Objects.Box(of, value)
}

func (r *argumentReader) read(of *types.Type, to mem.Addr) {
	switch {
	case of.Underlying().Kind().IsPrimitive():
		copy(to.Bytes(of.Size()), r.blob.Bytes(int(of.Size())))
	case of == r.thread.Types.Core.Object:
		r.thread.Objects.Store(to, r.boxed(r.declaredType()))
	case of.Kind() == types.Vector:
		count := int(int32(r.blob.Uint32()))
		if count < 0 {
			return
		}
		array := r.thread.Objects.NewVector(of.Elem(), min(count, r.blob.Len()+1))
		for i := range count {
			r.read(of.Elem(), array.At(abi.ArrayDataOffset).After(mem.Size(i)*of.Elem().Size()))
		}
		r.thread.Objects.Store(to, array)
	default:
		if text, ok := r.blob.SerString(); ok && of == r.thread.Types.Core.String {
			r.thread.Objects.Store(to, r.thread.Objects.NewString(shortenSurrogates(text)))
		} else if ok {
			r.thread.Objects.Store(to, r.thread.Handles.TypeObject(r.loader.TypeNamed(r.thread, text, r.assembly, nil)))
		}
	}
}

// shortenSurrogates drops the first of the three bytes that C# writes for a lone surrogate. Each byte that is left
// decodes to a replacement character, and .NET makes two of them.
func shortenSurrogates(text string) string {
	const lead, leastSecond, greatestSecond = 0xED, 0xA0, 0xBF
	if strings.IndexByte(text, lead) < 0 {
		return text
	}
	var kept strings.Builder
	for i := range len(text) {
		startsSurrogate := text[i] == lead && i+1 < len(text) && text[i+1] >= leastSecond && text[i+1] <= greatestSecond
		if !startsSurrogate {
			kept.WriteByte(text[i])
		}
	}
	return kept.String()
}
