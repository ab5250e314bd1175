package lint_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/lint"
)

const good = "Get today's weather for a city. Returns the temperature in Celsius and the sky."

func raw(name, description, schema string, opts ...tenon.Option) *tenon.Tool {
	def := tenon.Definition{Name: name, Description: description, InputSchema: []byte(schema)}
	return tenon.Raw(def, func(context.Context, json.RawMessage) (string, error) { return "", nil }, opts...)
}

func object(properties string) string { return `{"type":"object","properties":{` + properties + `}}` }

// expect checks the findings, each written as rule:place, and returns their text.
func expect(t *testing.T, want string, opts *lint.Options, tools ...*tenon.Tool) string {
	t.Helper()
	findings, err := lint.Check(tools, opts)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range findings {
		if got = append(got, f.Rule+":"+f.Place()); f.Message == "" || f.Fix == "" {
			t.Errorf("no message or no fix: %+v", f)
		}
	}
	if got := strings.Join(got, " "); got != want {
		t.Errorf("%.300s\n got %q\nwant %q", tools[len(tools)-1].Info().Sent, got, want)
	}
	return fmt.Sprint(findings)
}

func TestErrorsAreWhatNewRefuses(t *testing.T) {
	var strict []*tenon.Tool
	for i := range 21 {
		strict = append(strict, raw(fmt.Sprint("t", i), fmt.Sprint(good, i), object(""), tenon.Strict()))
	}
	for _, tc := range []struct {
		want, text string
		tools      []*tenon.Tool
	}{
		{"invalid-name:get weather", "get_weather", []*tenon.Tool{raw("get weather", good, "")}},
		{"duplicate-name:w", "tools 1 and 2", []*tenon.Tool{raw("w", good, ""), raw("w", good, "")}},
		{"invalid-definition:w", "root", []*tenon.Tool{raw("w", good, `{"type":"string"}`)}},
		{"invalid-definition:w", "fix: move it", []*tenon.Tool{raw("w", good, `{"type":"object","anyOf":[{}]}`)}},
		{"invalid-definition:w", "not valid JSON", []*tenon.Tool{raw("w", good, `{`)}},
		{"invalid-definition:w", "a[b]", []*tenon.Tool{raw("w", good, object(`"a[b]":{"enum":[1]}`))}},
		{"invalid-definition:w", "/properties/a/type", []*tenon.Tool{raw("w", good, object(`"a":{"type":"str","description":"A"}`))}},
		{"invalid-definition:w", "example 1", []*tenon.Tool{raw("w", good, "", tenon.Examples(1))}},
		{"request-limit:", "allows 20", strict},
	} {
		if text := expect(t, tc.want, nil, tc.tools...); !strings.Contains(text, tc.text) || !strings.HasPrefix(text, "[error") {
			t.Errorf("want an error with %q, got %s", tc.text, text)
		}
		if _, err := tenon.New(tenon.Config{Tools: tc.tools}); err == nil {
			t.Errorf("New accepts what has %s", tc.want)
		}
	}
}

func TestDescriptions(t *testing.T) {
	for rule, descriptions := range map[string][]string{
		"no-description": {"", " \n", "TODO", "TODO: write this", "..."},
		"repeats-name":   {"Gets the weather.", "get_weather", "getWeather", "Weather tool", "A function to fetch weather data", "Does stuff"},
		"thin-description": {
			"Get the weather for a city.", "Gets current weather information for a location", "Search the weather archive",
			"Sends an email", "Météo", "天气",
		},
		"": {
			good, "Get the temperature, wind and chance of rain for a city.", "Get the weather when the user asks about today.",
			"Renvoie la météo actuelle d'une ville.", "Liste des prévisions météo pour une ville",
			"Liefert das aktuelle Wetter in einer Stadt.", "Devuelve todo el pronóstico de una ciudad.", "Todo el tiempo de hoy en una ciudad",
			"Возвращает текущую погоду в городе.", "返回城市今天的天气", "都市の現在の天気を返します", "يعيد حالة الطقس الحالية في مدينة",
		},
	} {
		for _, description := range descriptions {
			expect(t, strings.TrimPrefix(rule+":get_weather", ":get_weather"), nil, raw("get_weather", description, ""))
		}
	}
	expect(t, "no-description:w", nil, tenon.Declare[struct{}]("w", ""))
}

func TestParams(t *testing.T) {
	for _, tc := range []struct{ property, want, fix string }{
		{`"due":{"type":"string"}`, "param-description:w.due", "example"},
		{`"city":{"type":"string"}`, "", ""},
		{`"after":{"type":"string"},"first":{"type":"integer"}`, "", ""},
		{`"status":{"type":"string","default":"open"}`, "", ""},
		{`"order":{"type":"string","description":"The order (ascending or descending). Use 'desc' for the newest."}`, "", ""},
		{`"row":{"type":"integer"}`, "param-description:w.row", "0 or 1"},
		{`"timeout":{"type":"integer"}`, "param-description:w.timeout", "in seconds"},
		{`"stops":{"type":"array","items":` + object(`"at":{"type":"string"}`) + `}`, "param-description:w.stops.at", ""},
		{`"unit":{"enum":["c","f"]}`, "", ""},
		{`"chart_title":{"type":"string"}`, "", ""},

		{`"city":{"description":"The city"}`, "param-type:w.city", ""},
		{`"tags":{"type":"array","description":"Labels"}`, "param-type:w.tags", "items"},
		{`"extra":{"description":"Any JSON value"}`, "", ""},
		{`"a":{"description":"A","properties":{"b":{"properties":{"c":{"properties":{"d":{}}},"e":{}}}}}`, "param-type:w.a.b.e", ""},
		{`"city":{"anyOf":[{"type":"string","description":"The city"},{"type":"null"}]}`, "", ""},

		{`"timeout":{"type":"number","description":"How long to wait"}`, "param-unit:w.timeout", "seconds"},
		{`"maxDistance":{"type":["number","null"],"description":"How far to look"}`, "param-unit:w.maxDistance", "metres"},
		{`"timeout":{"type":"number","description":"Seconds to wait"}`, "", ""},
		{`"timeout_ms":{"type":"number","description":"How long to wait"}`, "", ""},
		{`"radius":{"type":"number","description":"Rayon de recherche, en kilomètres"}`, "", ""},
		{`"timeout":{"type":"number","description":"超时秒数"}`, "", ""},
		{`"width":{"type":"number","description":"The image's width"}`, "", ""},
		{`"temperature":{"type":"number","maximum":1,"description":"Higher is wilder"}`, "", ""},

		{`"unit":{"type":"string","description":"Either celsius or fahrenheit"}`, "prose-enum:w.unit", `["celsius", "fahrenheit"]`},
		{`"unit":{"type":"string","description":"The temperature unit, celsius or fahrenheit."}`, "prose-enum:w.unit", `["celsius", "fahrenheit"]`},
		{`"x":{"type":"string","description":"Must be one of: low, medium, or high."}`, "prose-enum:w.x", `["low", "medium", "high"]`},
		{`"x":{"type":"string","description":"Can be 'asc' (the default) or 'desc'"}`, "prose-enum:w.x", `["asc", "desc"]`},
		{`"x":{"type":"string","description":"Options:\n- add: makes one\n- drop: ends one"}`, "prose-enum:w.x", `["add", "drop"]`},
		{`"x":{"type":"string","description":"Valid values are a, b, and c."}`, "prose-enum:w.x", `["a", "b", "c"]`},
		{`"kind_id":{"type":"string","description":"Either 'kind_id' or 'name' is required"}`, "", ""},
		{`"x":{"type":"string","description":"One of a, b","enum":["a","b"]}`, "", ""},
		{`"format":{"type":"string","description":"The format, e.g. 'png' or 'gif'"}`, "", ""},
		{`"format":{"type":"string","description":"Le format, par exemple 'png', 'gif'"}`, "", ""},
		{`"owner":{"type":"string","description":"The owner (user or organization)"}`, "", ""},
	} {
		if text := expect(t, tc.want, nil, raw("w", "Return what is near a place, for planning a trip.", object(tc.property))); !strings.Contains(text, tc.fix) {
			t.Errorf("want %s in %s", tc.fix, text)
		}
	}
	expect(t, "", nil, raw("w", good+"\n\nArgs:\n    city (str):\n        its name", object(`"city":{"type":"string"}`)))

	type node struct {
		Kind string
		Kids []node `desc:"Its children"`
	}
	expect(t, "param-description:w.Kind", nil, tenon.Declare[node]("w", good))
}

func TestNamesThatExplainThemselves(t *testing.T) {
	// Each name has what the fix asks for, or "" if there is no warning.
	for schema, names := range map[string]map[string]string{
		`{"type":"string"}`: {
			"taskId": "", "id": "", "parcel_uuid": "", "next_page_token": "", "displayName": "", "callback_url": "",
			"message": "", "mime_type": "", "courier": "", "pickup_address": "", "done": "", "from": "",
			"parcelType": "which values", "status": "which values", "due_date": "format", "until": "format",
			"filter": "format", "data": "format", "z": "format", "q": "", "sku": "", "mode": "", "starting_after": "",
		},
		`{"type":"integer"}`: {
			"ownerId": "", "limit": "", "perPage": "", "max_retries": "", "wait_ms": "", "rows": "",
			"row": "0 or 1", "page_index": "0 or 1", "start": "counts from", "priority": "which values", "max_timeout": "in seconds",
		},
		`{"type":["integer","null"],"default":null}`: {"stop_index": "0 or 1"},
		`{"type":"integer","default":0}`:             {"stop_index": ""},
		`{"type":"number"}`:                          {"opacity": "range"},
		`{"type":"number","minimum":0,"maximum":1}`:  {"opacity": ""},
		`{"type":"boolean"}`:                         {"includeDrafts": "", "archived": "", "force": ""},
		`{"type":"object"}`:                          {"options": "which keys", "metadata": ""},
		`{"type":"array","items":{"type":"string"}}`: {"user_ids": "", "tags": "", "states": "which values"},
	} {
		for name, fix := range names {
			want := "param-description:w." + name
			if fix == "" {
				want = ""
			}
			tool := raw("w", "Returns the parcels that a courier has. The mode is air or sea. Use done=yes for old ones.", object(`"`+name+`":`+schema))
			if text := expect(t, want, nil, tool); !strings.Contains(text, fix) {
				t.Errorf("want %s in %s", fix, text)
			}
		}
	}
}

func TestRoutineToolsNeedFewWords(t *testing.T) {
	byID := `{"type":"object","properties":{"parcel_id":{"type":"string"}},"required":["parcel_id"]}`
	for _, tc := range []struct{ name, description, rule, fix string }{
		{"delete_parcel", "Delete a parcel.", "", ""},
		{"parcel_get", "Get a parcel by ID.", "", ""},
		{"list_scans", "List all scans of a parcel.", "", ""},
		{"search_parcels", "Search parcels by sender.", "", ""},
		{"get_parcel", "Gets the parcel.", "repeats-name", "what it returns"},
		{"update_parcel", "Update an existing parcel.", "thin-description", "kept or cleared"},
		{"check_parcel", "Check parcel health metrics.", "thin-description", "what it returns"},
		{"clean_up", "Remove parcels.", "thin-description", ""},
	} {
		want := strings.TrimPrefix(tc.rule+":"+tc.name, ":"+tc.name)
		if text := expect(t, want, nil, raw(tc.name, tc.description, byID)); !strings.Contains(text, tc.fix) {
			t.Errorf("want %s in %s", tc.fix, text)
		}
	}
}

func TestReferences(t *testing.T) {
	other := raw("geo_find_city", "Find a city by its name. Returns its id.", object(`"name_prefix":{"type":"string","description":"How it starts"}`))
	for _, tc := range []struct{ text, want, fix string }{
		{"For later days, use get_forecast.", "unknown-tool:w", ""},
		{"The id comes from the `geo_find_cty` tool.", "unknown-tool:w", "write geo_find_city"},
		{"The `days` parameter says how far ahead.", "unknown-param:w", ""},
		{"Set include_wind to get the wind.", "unknown-param:w", ""},
		{"It takes a `cityId`.", "unknown-param:w", "write city_id"},
		{"\nArgs:\n  city_id: which\n  lang: what\nReturns:\n  temp: how warm", "unknown-param:w", "names lang,"},
		{"Get city_id from geo_find_city, or call find_city.", "", ""},
		{"Use the list_price field. They are sorted by update_time.", "", ""},
		{"There is no `offset` parameter.", "", ""},
		{`Returns {"cityId": 7}.`, "", ""},
		{"Specify 'true' to get the wind.", "", ""},
		{"Pass next_cursor from the previous page.", "", ""},
		{"In geo_find_city, set name_prefix first.", "", ""},
		{"Each has `wind_speed` and feelsLike, from open_meteo. Pass the nextCursor on.", "", ""},
	} {
		tool := raw("w", good+" "+tc.text, object(`"city_id":{"type":"string","description":"Which city"}`))
		if text := expect(t, tc.want, nil, other, tool); !strings.Contains(text, tc.fix) {
			t.Errorf("want %s in %s", tc.fix, text)
		}
	}
}

func TestLikeness(t *testing.T) {
	opts := &lint.Options{Ignore: []string{"thin-*", "repeats-name"}}
	for _, tc := range []struct {
		a, aText, b, bText string
		alike              bool
	}{
		{"get_weather", "Get weather information for a city.", "get_forecast", "Gets the weather data for a location", true},
		{"search_docs", "Search the manual for a phrase.", "findDocuments", "Find a phrase in the user manual.", true},
		{"a", "Renvoie la météo d'une ville.", "b", "Renvoie la météo d'une ville", true},
		{"get_weather", "Get today's weather for a city.", "get_forecast", "Get next week's weather for a city.", false},
		{"get_page", "Show a wiki page.", "get_pages", "Show the wiki pages.", false},
		{"addUserToTeam", "Add a user to a team.", "addUsersToTeam", "Add users to a team.", false},
		{"get_tags_for_task", "Get a task's tags.", "get_tasks_for_tag", "Get the tasks for a tag.", false},
		{"copy_to_disk", "Copy a file to the disk.", "copy_from_disk", "Copy a file from the disk.", false},
		{"csv_to_json", "Convert CSV to JSON.", "json_to_csv", "Convert JSON to CSV.", false},
		{"get_user", "Get a user. For a fresh copy see fetch_user.", "fetch_user", "Get a user.", false},
	} {
		want := map[bool]string{true: "similar-tools:" + tc.b}[tc.alike]
		expect(t, want, opts, raw(tc.a, tc.aText, ""), raw(tc.b, tc.bText, ""))
	}
}

func TestAToolThatTheAPIDefinesNeedsNoWords(t *testing.T) {
	cfg := tenon.Config{Tools: []*tenon.Tool{raw("bash", "Bash.", object(`"command":{}`))}}
	cfg.Params.SetExtraFields(map[string]any{"tools": json.RawMessage(`[{"type":"bash_20250124","name":"bash"}]`)})
	agent, err := tenon.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	lint.Test(t, agent.Tools())
}

func TestTokens(t *testing.T) {
	long := raw("w", strings.Repeat(good+" ", 60), "")
	expect(t, "tool-tokens:w", nil, long)
	expect(t, "total-tokens:", &lint.Options{ToolTokens: 2000, TotalTokens: 500}, long)
	expect(t, "", &lint.Options{TotalTokens: 500}, long.With(tenon.Deferred()))
}

func TestIgnore(t *testing.T) {
	tool := raw("w", "", object(`"a":{"type":"string"},"b":{"type":"string"}`))
	for entry, want := range map[string]string{
		"param-description":     "no-description:w",
		"param-description:w.a": "no-description:w param-description:w.b",
		"*:w":                   "",
		"param-*:x*":            "no-description:w param-description:w.a param-description:w.b",
	} {
		expect(t, want, &lint.Options{Ignore: []string{entry}}, tool)
	}
	for _, entry := range []string{"param-descripton", "", ":w"} {
		if _, err := lint.Check(nil, &lint.Options{Ignore: []string{entry}}); err == nil {
			t.Errorf("%q is accepted", entry)
		}
	}
}

type recorder struct {
	testing.TB
	failures int
}

func (*recorder) Helper()        {}
func (r *recorder) Error(...any) { r.failures++ }

func TestTest(t *testing.T) {
	vague := []*tenon.Tool{raw("get_weather", "Gets the weather.", "")}
	lint.Test(t, vague, "repeats-name:get_weather")
	for _, tools := range [][]*tenon.Tool{vague, nil, {nil}} {
		var r recorder
		if lint.Test(&r, tools); r.failures != 1 {
			t.Errorf("%v: %d failures, want 1", tools, r.failures)
		}
	}
}
