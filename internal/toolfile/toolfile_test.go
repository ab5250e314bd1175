package toolfile_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/internal/toolfile"
)

func TestShapes(t *testing.T) {
	const claude = `{"name":"a","description":"Does a.","input_schema":{"type":"object"}}`
	mcp := strings.Replace(claude, "input_schema", "inputSchema", 1)
	for name, tt := range map[string]struct {
		text string
		line int
	}{
		"list":       {"\n\n[\n" + claude + "]", 4},
		"single":     {"\n" + claude, 2},
		"request":    {"\n{\"tools\":[\n{\"type\":\"web_search_20250305\",\"name\":\"web_search\"},\n" + claude + "]}", 4},
		"tools/list": {"{\"result\":{\n\"tools\":[\n" + mcp + "]}}", 3},
		"Windows":    {"\xef\xbb\xbf[\r\n" + mcp + "\r\n]", 2},
	} {
		got, err := toolfile.Parse([]byte(tt.text))
		if err != nil || len(got) != 1 {
			t.Fatalf("%s: got %v, %v", name, got, err)
		}
		if e := got[0]; e.Name != "a" || e.Description != "Does a." || string(e.InputSchema) != `{"type":"object"}` || e.Line != tt.line {
			t.Errorf("%s: got %+v", name, e)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "empty",
		"[]":                      "no tool definitions",
		`{"openapi":"3.0.0"}`:     "an OpenAPI document",
		"[\n{\"name\":\"a\"},\n]": "line 3: not valid JSON",
		"[\n1]":                   "line 2: want an object",
		"[" + strings.Repeat("{},", 20_000) + "{}]": "more than 20000 definitions",
		`[{"name":1}]`:                        "must be strings",
		`[{"type":"function","function":{}}]`: "input_schema",
	} {
		if _, err := toolfile.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100q: got %v, want %q", text, err, want)
		}
	}
}

func TestRealServers(t *testing.T) {
	dir := testenv.Data(t, "mcp-tools")
	top, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	nested, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	total := 0
	for _, path := range append(top, nested...) {
		entries, err := toolfile.Read(path)
		if err != nil {
			t.Error(err)
		}
		total += len(entries)
	}
	if total != 411 {
		t.Errorf("read %d tools, want 411", total)
	}
}
