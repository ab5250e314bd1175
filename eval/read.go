package eval

import (
	"fmt"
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
//	        input: {city: {contains: denver}, days: {min: 3}}
//	  - prompt: What is a cold front?
//	    calls: []
//	  - history:
//	      - user: I am in Denver.
//	      - assistant: How can I help?
//	    prompt: Do I need a coat?
//	    calls:
//	      - {tool: get_weather, result: -5 °C and snow}
//	    answer: {contains: snow}
//
// A mapping in the input or as the answer is a matcher, with any of the keys equals,
// contains, not_contains, regexp, not_regexp, one_of, min, max, fields, subset, json,
// optional and absent.
//
// It also reads a file of single-turn questions from the Berkeley Function Calling
// Leaderboard, whose answers are in the folder possible_answer beside it. Those
// cases bring their own tools.
func ReadCases(path string) (cases []Case, err error) {
	text, err := textfile.Read(path, maxCaseBytes)
	switch start := strings.TrimSpace(text); {
	case err != nil:
	case strings.HasPrefix(start, "{") && gjson.Get(start, "question").Exists():
		if cases, err = parseLeaderboard(path, text); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	default:
		cases, err = parseYAML(path, text)
	}
	if err != nil {
		return nil, fmt.Errorf("eval: %w", err)
	}
	return cases, nil
}

const maxCaseBytes = 8 << 20 // for the leaderboard's files; YAML has a lower limit
