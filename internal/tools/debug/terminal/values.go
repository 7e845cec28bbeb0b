package terminal

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/tools/debug/eval"
)

func (s *session) evaluate(expression string) (dap.EvaluateResponseBody, error) {
	if err := s.stopped(); err != nil {
		return dap.EvaluateResponseBody{}, err
	}
	f, _ := s.current() // Without one, only types have names.
	response, err := ask[*dap.EvaluateResponse](s.client, "evaluate", dap.EvaluateArguments{Expression: expression, FrameId: f.Id})
	if err != nil {
		return dap.EvaluateResponseBody{}, err
	}
	return response.Body, nil
}

func (s *session) print(expression string) error {
	result, err := s.evaluate(expression)
	if err != nil {
		return err
	}
	if result.Result != "" {
		s.say("%s", result.Result)
	}
	if result.VariablesReference == 0 {
		return nil
	}
	reference := result.VariablesReference
	// Running any other sequence might use it up.
	if strings.Contains(result.Type, "System.Linq.Enumerable.") {
		reference = s.resultsOf(reference)
	}
	return s.showVariables(reference, "  ")
}

// resultsOf returns the reference of a query's elements, or else the one that it is given.
func (s *session) resultsOf(reference int) int {
	response, err := ask[*dap.VariablesResponse](s.client, "variables", dap.VariablesArguments{VariablesReference: reference})
	if err != nil {
		return reference
	}
	for _, v := range response.Body.Variables {
		if v.Name == eval.ResultsName {
			return v.VariablesReference
		}
	}
	return reference
}

// showVariables opens the first group of a long collection, and leaves out the other groups.
func (s *session) showVariables(reference int, indent string) error {
	response, err := ask[*dap.VariablesResponse](s.client, "variables", dap.VariablesArguments{VariablesReference: reference})
	if err != nil {
		return err
	}
	all := response.Body.Variables
	if len(all) > 0 && all[0].Type == "" && strings.HasPrefix(all[0].Name, "[0..") {
		defer s.say("%s...", indent)
		return s.showVariables(all[0].VariablesReference, indent)
	}
	for _, v := range all {
		if v.Type != "" || v.Value != "" {
			s.say("%s%s = %s", indent, v.Name, v.Value)
		}
	}
	return nil
}

func (s *session) whatIs(expression string) error {
	result, err := s.evaluate(expression)
	if err == nil {
		s.say("%s", result.Type)
	}
	return err
}

func (s *session) locals(string) error {
	f, err := s.current()
	if err != nil {
		return err
	}
	response, err := ask[*dap.ScopesResponse](s.client, "scopes", dap.ScopesArguments{FrameId: f.Id})
	if err != nil {
		return err
	}
	scope := response.Body.Scopes[0]
	if scope.Name != "Locals" {
		s.say("%s", scope.Name)
	}
	return s.showVariables(scope.VariablesReference, "")
}

func (s *session) display(arguments string) error {
	option, rest, _ := strings.Cut(arguments, " ")
	switch option {
	case "":
	case "-a":
		s.displays = append(s.displays, rest)
	case "-d":
		index, err := strconv.Atoi(rest)
		if err != nil || index < 0 || index >= len(s.displays) {
			return fmt.Errorf("there is no display %q", rest)
		}
		s.displays = slices.Delete(s.displays, index, index+1)
	default:
		return errors.New("write display -a EXPRESSION, or display -d N")
	}
	for i, expression := range s.displays {
		result, err := s.evaluate(expression)
		if err != nil {
			result.Result = "<" + err.Error() + ">"
		}
		s.say("%d: %s = %s", i, expression, result.Result)
	}
	return nil
}
