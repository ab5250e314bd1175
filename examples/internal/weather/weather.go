// Package weather stands for the code that you already have. It knows nothing of
// models, and its figures are sample data, not observations.
package weather

import (
	"context"
	"fmt"
	"strings"
)

// A City is the input of [Today].
type City struct {
	City string `json:"city" desc:"The name of the city, such as Denver"`
}

// A Period is the input of [Forecast].
type Period struct {
	City string `json:"city" desc:"The name of the city, such as Denver"`
	Days int    `json:"days,omitempty" desc:"How many days, from tomorrow" jsonschema:"minimum=1,maximum=5,default=3"`
}

// A Report is the weather on some days.
type Report struct {
	Source string `json:"source"`
	Days   []Day  `json:"days"`
}

// A Day is the weather on one day.
type Day struct {
	Day   string `json:"day"`
	Sky   string `json:"sky"`
	HighF int    `json:"high_f"`
	LowF  int    `json:"low_f"`
}

var denver = []Day{
	{"today", "sunny", 64, 38},
	{"tomorrow", "windy", 58, 31},
	{"in 2 days", "snow", 34, 19},
	{"in 3 days", "clear", 41, 22},
	{"in 4 days", "sunny", 52, 28},
	{"in 5 days", "cloudy", 55, 33},
}

// Today returns today's weather.
func Today(_ context.Context, in City) (Report, error) { return report(in.City, denver[:1]) }

// Forecast returns the weather of the coming days.
func Forecast(_ context.Context, in Period) (Report, error) {
	return report(in.City, denver[1:1+in.Days]) // the schema keeps Days in range
}

func report(city string, days []Day) (Report, error) {
	if !strings.Contains(strings.ToLower(city), "denver") {
		return Report{}, fmt.Errorf("there is no data for %q; only Denver is covered", city)
	}
	return Report{Source: "sample data, not real weather", Days: days}, nil
}
