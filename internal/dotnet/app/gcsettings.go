package app

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// GCSettings is what the environment and runtimeconfig.json say about the collector. A zero is a setting that is not given.
type GCSettings struct {
	// HardLimit bounds the heap in bytes, or else HardLimitPercent does, as a share of the memory.
	HardLimit, HardLimitPercent int
	// TotalPhysicalMemory stands in for the limit of a container.
	TotalPhysicalMemory int
	HighMemoryPercent   int
	IsConcurrent        bool
	// Gen0Size is the size of the nursery. ConserveMemory, from 1 to 9, is how many tenths of the heap should be in use.
	Gen0Size, ConserveMemory int
}

// GCSettings reads them. As on .NET, the environment's numbers are hexadecimal and override those of runtimeconfig.json.
func (a *App) GCSettings(environment []string) (GCSettings, error) {
	const mostConserving = 9
	var failures []error
	read := func(variable, property string, otherwise int) int {
		value, err := a.gcSetting(environment, variable, "System.GC."+property, otherwise)
		failures = append(failures, err)
		return value
	}
	s := GCSettings{
		HardLimit:           read("GCHeapHardLimit", "HeapHardLimit", 0),
		HardLimitPercent:    read("GCHeapHardLimitPercent", "HeapHardLimitPercent", 0),
		TotalPhysicalMemory: read("GCTotalPhysicalMemory", "TotalPhysicalMemory", 0),
		HighMemoryPercent:   read("GCHighMemPercent", "HighMemoryPercent", 0),
		IsConcurrent:        read("gcConcurrent", "Concurrent", 1) != 0,
		Gen0Size:            read("GCgen0size", "Gen0Size", 0),
		ConserveMemory:      min(read("GCConserveMemory", "ConserveMemory", 0), mostConserving),
	}
	// There is one heap, so the limits of .NET's three add up.
	var parts, percents int
	for _, part := range []string{"SOH", "LOH", "POH"} {
		parts += read("GCHeapHardLimit"+part, "HeapHardLimit"+part, 0)
		percents += read("GCHeapHardLimit"+part+"Percent", "HeapHardLimit"+part+"Percent", 0)
	}
	if parts > 0 || percents > 0 {
		s.HardLimit, s.HardLimitPercent = parts, percents
	}
	return s, errors.Join(failures...)
}

func (a *App) gcSetting(environment []string, variable, property string, otherwise int) (int, error) {
	for _, name := range []string{"DOTNET_" + variable, "COMPlus_" + variable} {
		for _, entry := range environment {
			if value, ok := strings.CutPrefix(entry, name+"="); ok && value != "" {
				return parseSize(name, "0x"+strings.TrimPrefix(strings.ToLower(value), "0x"))
			}
		}
	}
	for _, p := range a.Properties {
		switch {
		case p.Name != property:
		case strings.EqualFold(p.Value, "true"):
			return 1, nil
		case strings.EqualFold(p.Value, "false"):
			return 0, nil
		default:
			return parseSize(a.Main+": "+property, p.Value)
		}
	}
	return otherwise, nil
}

func parseSize(setting, text string) (int, error) {
	const addressBits = 46
	size, err := strconv.ParseUint(text, 0, addressBits)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, which is not a size or a number", setting, text)
	}
	return int(size), nil
}
