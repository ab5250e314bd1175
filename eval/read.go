package eval

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/textfile"
)

// ReadCases reads a YAML file of cases:
//
//	system: Answer briefly.  # optional
//	cases:
//	  - name: packing
//	    prompt: What should I pack for three days in Denver?
//	    calls:
//	      - tool: get_forecast
//	        args: {city: {contains: denver}, days: {min: 3}}
//	  - prompt: What is a cold front?
//	    calls: []
//
// A mapping among the args is a matcher, with any of the keys equals, contains,
// regexp, one_of, min, max, fields, optional and absent.
//
// It also reads a file of single-turn questions from the Berkeley Function Calling
// Leaderboard, whose answers are in the folder possible_answer beside it. Those
// cases bring their own tools.
func ReadCases(path string) ([]Case, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var cases []Case
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") && gjson.Get(start, "question").Exists() {
		cases, err = parseLeaderboard(path, text)
	} else {
		cases, err = parseYAML(text)
	}
	if err == nil && len(cases) == 0 {
		err = errors.New(`it has no cases; list them under "cases:"`)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cases, nil
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}
