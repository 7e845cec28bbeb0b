package assemblies

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A resourceLocation is System.Reflection.ResourceLocation.
type resourceLocation int32

const (
	nowhere           resourceLocation = -1
	embedded          resourceLocation = 1
	inAnotherAssembly resourceLocation = 2
	inManifestFile    resourceLocation = 4
)

func resourceFunctions() table {
	return table{
		"AssemblyNative_GetManifestResourceNames": objectOf(func(c call, a *types.Assembly) vm.Object {
			rows := slices.Collect(a.Module().Rows(metadata.TableManifestResource).All())
			nameOf := func(row metadata.Token) vm.Object { return c.objects.NewString(a.Module().Name(row)) }
			return vm.MapToVector(c.thread, c.types.Core.String, rows, nameOf)
		}),
		// The last parameter is for a resource in a file of its own, which .NET does not find either.
		"AssemblyNative_GetManifestResourceInfo": binding.Func4(func(c call, a qcall.Assembly, name qcall.UTF16,
			holder, _ qcall.Slot) resourceLocation {
			home, _ := c.findResource(c.assemblyOf(a), c.resourceName(name))
			switch home {
			case nil:
				return nowhere
			case c.assemblyOf(a):
				return embedded | inManifestFile
			}
			holder.Set(c.objects, c.loader.AssemblyObject(c.thread, home))
			return embedded | inManifestFile | inAnotherAssembly
		}),
		"AssemblyNative_GetResource": binding.Func3(call.resourceData),
	}
}

func (c call) resourceName(name qcall.UTF16) string {
	if name == 0 {
		panic(qcall.Fail(c.thread, contract.ArgumentNullException, contract.MsgArgumentNullString))
	}
	text := name.String()
	if text == "" {
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgFormatStringZeroLength))
	}
	return text
}

// findResource follows a resource to the assembly that holds its bytes, or returns nil.
func (c call) findResource(a *types.Assembly, name string) (*types.Assembly, metadata.ManifestResource) {
	if _, ok := a.Module().FindResource(name); !ok {
		a = c.loader.RaiseResolveEvent(c.thread, contract.AssemblyLoadContextOnResourceResolve, a, name)
	}
	for seen := []*types.Assembly{nil}; !slices.Contains(seen, a); {
		resource, ok := a.Module().FindResource(name)
		if ok && resource.Implementation.IsNil() {
			return a, resource
		}
		if !ok || resource.Implementation.Table() != metadata.TableAssemblyRef {
			break
		}
		seen = append(seen, a)
		a = a.Referenced(resource.Implementation)
	}
	return nil, metadata.ManifestResource{}
}

func (c call) resourceData(a qcall.Assembly, name qcall.UTF16, size mem.Ptr[int32]) mem.Addr {
	home, resource := c.findResource(c.assemblyOf(a), c.resourceName(name))
	if home == nil {
		return 0
	}
	data, err := home.Module().ResourceData(resource)
	if err != nil {
		panic(err)
	}
	// The stream keeps only the assembly that was asked alive.
	c.thread.Runtime.LoaderHeap.DependOn(c.assemblyOf(a).Context(), home.Context())
	if home.Context().IsCollectible() && !c.assemblyOf(a).Context().IsCollectible() {
		c.thread.Runtime.Statics.Hold(c.types.Default, c.thread.Runtime.Statics.KeepAlive(home.Context()))
	}
	size.Set(int32(len(data)))
	if len(data) == 0 {
		return mem.AddrOf(home.Module().Image())
	}
	return mem.AddrOf(data)
}
