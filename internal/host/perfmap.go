package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// perfMapFile is shared by the process's runtimes. It outlasts them, since perf reads it afterwards.
var perfMapFile = sync.OnceValues(func() (*os.File, error) {
	// perf looks nowhere else. Anyone can write there, so a file or link that is there already is never opened.
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
})

// mapCodeForPerf reads the process's own environment, so a guest's cannot switch it on. A program runs without its map too.
func (h *Host) mapCodeForPerf(config Config) {
	var err error
	switch os.Getenv("DOTNET_PerfMapEnabled") {
	case "1", "3":
		err = h.writePerfMap()
	case "2":
		err = errors.New("vitro does not support jitdump files; set it to 1")
	}
	if err != nil && config.Grants == nil && config.Stderr != nil {
		_, _ = fmt.Fprintln(config.Stderr, "vitro: DOTNET_PerfMapEnabled:", err) // There is nowhere else to say it.
	}
}

func (h *Host) writePerfMap() error {
	file, err := perfMapFile()
	if err != nil {
		return err
	}
	return h.Engine.WritePerfMap(file)
}
