package profile

import (
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/vitro/vitro/internal/runtime/engine/profiler"
)

// WritePprof writes the profile for "go tool pprof". An allocation's type is its label "type".
func (p *Profile) WritePprof(w io.Writer, program string) error {
	return p.toPprof(program).Write(w)
}

func (p *Profile) toPprof(program string) *pprof.Profile {
	mapping := &pprof.Mapping{ID: 1, File: program, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}
	out := &pprof.Profile{DurationNanos: p.elapsed.Nanoseconds(), Mapping: []*pprof.Mapping{mapping},
		SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: string(p.unit)}}}
	if p.unit == Bytes {
		out.SampleType[0].Type, out.SampleType[1].Type = "alloc_objects", "alloc_space"
	}
	functions := map[*profiler.Function]*pprof.Function{}
	locations := map[profiler.Location]*pprof.Location{}
	locate := func(l profiler.Location) *pprof.Location {
		if locations[l] != nil {
			return locations[l]
		}
		place := p.placeOf(l)
		if functions[l.Function] == nil {
			// With no system name, pprof does not cut the name down as it would one of C++.
			functions[l.Function] = &pprof.Function{ID: uint64(len(functions) + 1), Name: l.Name, Filename: place.File}
			out.Function = append(out.Function, functions[l.Function])
		}
		line := pprof.Line{Function: functions[l.Function], Line: int64(place.Line)}
		locations[l] = &pprof.Location{ID: uint64(len(locations) + 1), Mapping: mapping, Line: []pprof.Line{line}}
		out.Location = append(out.Location, locations[l])
		return locations[l]
	}
	for _, s := range p.samples {
		converted := &pprof.Sample{Value: []int64{s.Count, s.Amount}}
		for _, l := range s.stack {
			converted.Location = append(converted.Location, locate(l))
		}
		out.Sample = append(out.Sample, converted)
		if s.class != "" {
			converted.Label = map[string][]string{"type": {s.class}}
		}
	}
	return out
}
