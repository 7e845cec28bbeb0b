package vitro

import (
	"io"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/tools/profile"
)

func startProfile() (finish func(io.Writer) error, err error) {
	recording, err := profile.Record(bridge.DescribeSamples)
	if err != nil {
		return nil, err
	}
	return recording.Stop, nil
}
