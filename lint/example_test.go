package lint_test

import (
	"fmt"
	"log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/lint"
)

func ExampleCheck() {
	type Query struct {
		City string `json:"city"`
		Unit string `json:"unit" desc:"Either celsius or fahrenheit"`
	}
	findings, err := lint.Check([]*tenon.Tool{tenon.Declare[Query]("get_weather", "Gets the weather.")}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Println(f)
	}
	// Output:
	// warning: get_weather: the description "Gets the weather." adds nothing to the name [repeats-name]
	//     fix: say what it returns (which fields, in what units, how many) and when to use it
	// warning: get_weather.unit: the choices are only in prose, so nothing holds the model to them [prose-enum]
	//     fix: add "enum": ["celsius", "fahrenheit"]
}
