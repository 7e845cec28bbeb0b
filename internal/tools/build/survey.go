package build

import (
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// What an assembly needs is read from its metadata.

// survey notes what an assembly asks of the runtime. It returns the assemblies that it refers to, or is known to load by name.
func (g *gatherer) survey(path string, module *metadata.Module) (names []string) {
	for ref := range module.Rows(metadata.TableAssemblyRef).All() {
		names = append(names, module.AssemblyRef(ref).Name)
	}
	if g.buildsChains(path, module) {
		names = append(names, "System.Net.Http")
	}
	if g.isClassLibrary(path) {
		return names
	}
	if readsKeysFromXML(module) {
		names = append(names, "System.Private.Xml.Linq")
	}
	g.asksForNames = g.asksForNames || asksForNames(module)
	g.asksForBase = g.asksForBase || isOwn(g.pathOf(path)) && usesMember(module, "get_BaseDirectory")
	return append(names, applicationParts(module)...)
}

// applicationParts returns the assemblies in which an assembly's attributes tell MVC to look for controllers and views.
func applicationParts(module *metadata.Module) (names []string) {
	const namespace = "Microsoft.AspNetCore.Mvc.ApplicationParts"
	for _, class := range []string{"ApplicationPartAttribute", "RelatedAssemblyAttribute"} {
		for attribute := range module.Attributes(metadata.AssemblyToken, namespace, class) {
			names = append(names, metadata.ParseArguments(attribute.Value, metadata.ElementString).Fixed[0].Text)
		}
	}
	return names
}

// buildsChains reports whether an assembly validates certificates. For that the class library downloads issuers and
// revocation lists, with a client that it loads by name and silently does without.
func (g *gatherer) buildsChains(path string, module *metadata.Module) bool {
	if g.isClassLibrary(path) {
		return simpleName(path) == "System.Net.Security"
	}
	return refersTo(module, "X509Chain")
}

// refersTo reports whether an assembly uses a type of one of some names.
func refersTo(module *metadata.Module, names ...string) bool {
	for ref := range module.Rows(metadata.TableTypeRef).All() {
		if slices.Contains(names, module.TypeRef(ref).Name) {
			return true
		}
	}
	return false
}

// asksForNames takes care over time zones, because the local one gets its names as it is made: too soon to refuse them.
// So it counts a mention for reflection, and the loading of code that the build cannot see.
func asksForNames(module *metadata.Module) bool {
	return refersTo(module, "CultureInfo", "RegionInfo", "TimeZoneInfo", "TimeZone", "AssemblyLoadContext") ||
		usesMember(module, "LoadFrom", "LoadFile", "UnsafeLoadFrom") || module.HasInUserStrings("System.TimeZone")
}

// readsKeysFromXML reports whether an assembly calls the method of RSA and DSA that loads its parser by name.
func readsKeysFromXML(module *metadata.Module) bool { return usesMember(module, "FromXmlString") }

func usesMember(module *metadata.Module, names ...string) bool {
	for ref := range module.Rows(metadata.TableMemberRef).All() {
		if slices.Contains(names, module.MemberRef(ref).Name) {
			return true
		}
	}
	return false
}
