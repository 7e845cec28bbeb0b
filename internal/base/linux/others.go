package linux

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// A ProcessInfo is what the system says of some process.
type ProcessInfo struct {
	Arguments []string
	// Folder is its working folder, or "" if it hides that.
	Folder             string
	Age, ProcessorTime time.Duration
	// Resident is in bytes.
	Resident int
}

// DescribeProcess fails if the process has ended.
func DescribeProcess(id int) (info ProcessInfo, err error) {
	// These count from the field after the name, which may have any characters. Times are in ticks.
	const userTime, systemTime, startTime, residentPages = 11, 12, 19, 21
	const tick = time.Second / 100
	folder := fmt.Sprintf("/proc/%d/", id)
	stat, err := os.ReadFile(folder + "stat")
	if err != nil {
		return info, err
	}
	fields := strings.Fields(string(stat)[strings.LastIndexByte(string(stat), ')')+1:])
	if len(fields) <= residentPages {
		return info, fmt.Errorf("%sstat has only %d fields", folder, len(fields))
	}
	number := func(index int) int {
		n, _ := strconv.Atoi(fields[index]) // The kernel writes only numbers there.
		return n
	}
	info.ProcessorTime = time.Duration(number(userTime)+number(systemTime)) * tick
	info.Age = time.Duration(bootClock.Nanoseconds()) - time.Duration(number(startTime))*tick
	info.Resident = number(residentPages) * os.Getpagesize()
	info.Folder, _ = os.Readlink(folder + "cwd")
	arguments, err := os.ReadFile(folder + "cmdline")
	info.Arguments = strings.Split(strings.TrimSuffix(string(arguments), "\x00"), "\x00")
	return info, err
}
