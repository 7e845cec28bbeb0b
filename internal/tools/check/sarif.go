package check

import (
	"net/url"
	"path/filepath"
)

// The parts of SARIF 2.1.0 that findings need.
type (
	// SARIF is a log, to be written as JSON.
	SARIF struct {
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID   Kind      `json:"id"`
		Help sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    Kind            `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
		Related   []sarifLocation `json:"relatedLocations,omitempty"`
		Stacks    []sarifStack    `json:"stacks"`
	}
	sarifStack struct {
		Frames []sarifFrame `json:"frames"`
	}
	sarifFrame struct {
		Location sarifLocation `json:"location"`
	}
	sarifLocation struct {
		Physical sarifPlace `json:"physicalLocation,omitzero"`
		Message  sarifText  `json:"message"`
	}
	sarifPlace struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	}
)

// SARIF names the files under a folder relative to it, as code review tools expect of a checkout.
func (r Result) SARIF(root string) SARIF {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name = "vitro check"
	for _, kind := range Kinds() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{kind, sarifText{cures[kind]}})
	}
	for _, f := range r.Findings {
		place := f.Stack.nearest().location(root, string(f.Kind))
		result := sarifResult{RuleID: f.Kind, Level: "error", Message: sarifText{f.Message}, Locations: []sarifLocation{place}}
		stack := sarifStack{Frames: []sarifFrame{}}
		for _, frame := range f.Stack {
			stack.Frames = append(stack.Frames, sarifFrame{frame.location(root, frame.Method)})
		}
		for _, note := range f.Notes {
			result.Related = append(result.Related, note.Stack.nearest().location(root, "It was "+note.What+" here."))
		}
		result.Stacks = []sarifStack{stack}
		run.Results = append(run.Results, result)
	}
	return SARIF{Version: "2.1.0", Runs: []sarifRun{run}}
}

func (f Frame) location(root, message string) (l sarifLocation) {
	l.Message.Text = message
	if f.Line == 0 {
		return l
	}
	uri := url.URL{Scheme: "file", Path: f.File}
	if relative, err := filepath.Rel(root, f.File); err == nil && filepath.IsLocal(relative) {
		uri = url.URL{Path: relative}
	} else if !filepath.IsAbs(f.File) {
		uri.Scheme = ""
	}
	l.Physical.Artifact.URI = uri.String()
	l.Physical.Region.StartLine = f.Line
	return l
}
