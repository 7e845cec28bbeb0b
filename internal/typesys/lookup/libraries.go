package lookup

import (
	"strings"

	"github.com/vitro/vitro/internal/typesys/types"
)

// IsOfDotNet reports whether an assembly is of the class library or of ASP.NET Core, and so none that a user has written.
func IsOfDotNet(a *types.Assembly) bool {
	name := a.Name().Name
	return a.IsFramework() || strings.HasPrefix(name, "Microsoft.AspNetCore") || strings.HasPrefix(name, "Microsoft.Extensions.")
}
