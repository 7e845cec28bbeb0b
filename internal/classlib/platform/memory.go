package platform

import (
	"cmp"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/container"
	"github.com/vitro/vitro/internal/dotnet/app"
)

// Memory is what a runtime may plan for, by the rules of .NET's collector.
type Memory struct {
	Settings app.GCSettings
	// Total is the limit of the container, or else the memory of the machine.
	Total int
	// HeapLimit is zero for none.
	HeapLimit int
	// HighLoadPercent is the share of Total from which memory counts as short.
	HighLoadPercent int
	isContained     bool
}

const hundredPercent = 100

// MeasureMemory reads the limits as they are now.
func MeasureMemory(settings app.GCSettings) Memory {
	const (
		containedHeapPercent = 75
		leastContainedHeap   = 20 << 20
		highLoadPercent      = 90
	)
	m := Memory{Settings: settings, Total: linux.MachineMemory()}
	if limit := container.Current().MemoryLimit(); limit > 0 {
		m.Total = min(m.Total, limit)
		m.isContained = true
	}
	m.Total = cmp.Or(settings.TotalPhysicalMemory, m.Total)
	m.HighLoadPercent = min(cmp.Or(settings.HighMemoryPercent, highLoadPercent), hundredPercent-1)
	switch {
	case settings.HardLimit > 0:
		m.HeapLimit = settings.HardLimit
	case settings.HardLimitPercent > 0 && settings.HardLimitPercent < hundredPercent:
		m.HeapLimit = m.Total * settings.HardLimitPercent / hundredPercent
	case m.isContained || settings.TotalPhysicalMemory > 0:
		m.HeapLimit = max(m.Total*containedHeapPercent/hundredPercent, leastContainedHeap)
	}
	return m
}

// HighLoad returns the bytes in use from which memory counts as short.
func (m Memory) HighLoad() int { return m.Total * m.HighLoadPercent / hundredPercent }

// Load returns how much of the total is in use now, to a whole percent.
func (m Memory) Load() int {
	var used int
	if m.isContained || m.Settings.TotalPhysicalMemory > 0 {
		used = container.Current().MemoryUsed()
	} else {
		used = m.Total - container.Current().MachineMemoryAvailable()
	}
	return m.Total * min(used*hundredPercent/m.Total, hundredPercent) / hundredPercent
}
