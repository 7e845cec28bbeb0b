package app

import (
	"fmt"
	"strconv"
	"strings"
)

// HeapLimit returns the most bytes that the program's heap may hold, or 0. As on .NET, the environment's number is
// hexadecimal and overrides that of runtimeconfig.json.
func (a *App) HeapLimit(environment []string) (int, error) {
	const variable, property = "DOTNET_GCHeapHardLimit", "System.GC.HeapHardLimit"
	for _, entry := range environment {
		if value, ok := strings.CutPrefix(entry, variable+"="); ok && value != "" {
			return parseSize(variable, "0x"+strings.TrimPrefix(strings.ToLower(value), "0x"))
		}
	}
	for _, p := range a.Properties {
		if p.Name == property {
			return parseSize(a.Main+": "+property, p.Value)
		}
	}
	return 0, nil
}

func parseSize(setting, text string) (int, error) {
	const addressBits = 46
	size, err := strconv.ParseUint(text, 0, addressBits)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, which is not a size in bytes", setting, text)
	}
	return int(size), nil
}
