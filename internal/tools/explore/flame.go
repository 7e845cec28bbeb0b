package explore

import (
	"cmp"
	"fmt"
	"slices"

	pprof "github.com/google/pprof/profile"
)

// A cost is that of some objects.
type cost struct {
	Bytes   int64 `json:"bytes"`
	Objects int64 `json:"objects"`
}

func (c *cost) add(other cost) {
	c.Bytes += other.Bytes
	c.Objects += other.Objects
}

// A frame is a call, a step on the way from a root of the heap, or the type that either ends with.
type frame struct {
	Name   string `json:"name"`
	IsType bool   `json:"isType,omitempty"`
	// Method is set if it is one of the program's own. Line is then its line, if that is known.
	Method *choice `json:"method,omitempty"`
	Line   int64   `json:"line,omitempty"`
	file   string
}

// A trail is a sample of a profile, with its outermost frame first.
type trail struct {
	frames []frame
	// class is the label "type".
	class string
	cost
}

// trailsOf reads two sample types of a profile, and gives the costliest trail first. Of a difference it takes what grew.
func trailsOf(p *pprof.Profile, objectsType, bytesType string) ([]trail, error) {
	objects := slices.IndexFunc(p.SampleType, func(t *pprof.ValueType) bool { return t.Type == objectsType })
	bytes := slices.IndexFunc(p.SampleType, func(t *pprof.ValueType) bool { return t.Type == bytesType })
	if objects < 0 || bytes < 0 {
		return nil, fmt.Errorf("it lacks the sample types %s and %s", objectsType, bytesType)
	}
	var trails []trail
	for _, sample := range p.Sample {
		t := trail{cost: cost{sample.Value[bytes], sample.Value[objects]}}
		if t.Bytes <= 0 {
			continue
		}
		for _, location := range sample.Location {
			if len(location.Line) == 0 {
				t.frames = append(t.frames, frame{Name: fmt.Sprintf("%#x", location.Address)})
			}
			for _, line := range location.Line {
				t.frames = append(t.frames, frame{Name: line.Function.Name, Line: line.Line, file: line.Function.Filename})
			}
		}
		slices.Reverse(t.frames)
		if labels := sample.Label["type"]; len(labels) > 0 {
			t.class = labels[0]
		}
		trails = append(trails, t)
	}
	slices.SortStableFunc(trails, func(a, b trail) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return trails, nil
}

// A node is a frame of the flame graph, with the cost of all below it.
type node struct {
	frame
	cost
	Children []*node `json:"children,omitempty"`
}

// The bounds of a flame graph, which a browser has to hold.
const (
	mostNodes = 100_000
	mostDepth = 200
)

// flameOf merges trails. No cost is dropped: once there are mostNodes, a trail ends where it would branch off.
func flameOf(name string, trails []trail) *node {
	type edge struct {
		from *node
		to   frame
	}
	root := &node{frame: frame{Name: name}}
	nodes := map[edge]*node{}
	for _, t := range trails {
		at := root
		at.add(t.cost)
		for _, f := range shortened(t.frames) {
			isCut := len(nodes) >= mostNodes && nodes[edge{at, f}] == nil
			if isCut {
				f = frame{Name: "[too many to draw]"}
			}
			next := nodes[edge{at, f}]
			if next == nil {
				next = &node{frame: f}
				nodes[edge{at, f}] = next
				at.Children = append(at.Children, next)
			}
			at = next
			at.add(t.cost)
			if isCut {
				break
			}
		}
	}
	return root
}

// shortened keeps both ends of a long trail, such as one through a linked list.
func shortened(frames []frame) []frame {
	if len(frames) <= mostDepth {
		return frames
	}
	return slices.Concat(frames[:mostDepth/2], []frame{{Name: "[more steps]"}}, frames[len(frames)-mostDepth/2:])
}
