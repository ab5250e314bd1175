package gen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/gen"
	"github.com/tenon/tenon/internal/gen/gentest"
	"github.com/tenon/tenon/internal/gen/testdata/shop"
)

// The tests below run the generated file, so this one ties them to the generator.
func TestShopIsCurrent(t *testing.T) { gentest.Current(t, "./testdata/shop") }

func TestDefinitions(t *testing.T) {
	var s shop.Shop
	const search = "input_schema.properties."
	for _, tc := range []struct {
		tool       *tenon.Tool
		path, want string
	}{
		{s.SearchTool(), "description", "Returns the items that match a Query. For one item, use get_item_by_id.\n\nIt finds:\n- what is in stock\n- what is \"on order\""},
		{s.SearchTool(), search + "page.description", "The page to return, counting from 1."},
		{s.SearchTool(), search + "size.[description,enum]", `["Size of the box (0: Small; 1: fits two)",[0,1,null]]`},
		{s.SearchTool(), search + "flags", `{"type":"integer"}`},
		{s.SearchTool(), search + "currency", `{"type":"string","description":"From the tag"}`},
		{s.SearchTool(), search + "price.properties.max.description", "In cents"},
		{s.SearchTool(), "input_schema.$defs.Filter.properties.colours.[description,items.enum]", `["Any of these (green: the colour of grass)",["red","green"]]`},
		{s.GetItemByIDTool(), "[name,description,input_schema.required]", `["get_item_by_id","Returns an item.",["id"]]`},
		{s.GetItemByIDTool(), search + "@values.#.description", "[\"Its number, from `search`\",\"Whether to count what is left\"]"},
		{s.ShipTool(), "[name,input_schema.required,input_schema.properties.speed.enum]", `["ship-items",["speed"],["slow","fast"]]`},
		{s.ShipTool(), search + "@values.#.description", `["How fast","The time to leave","How long the van waits (in nanoseconds)"]`},
		{s.CloseTool(), "description", "Close the shop for today."},
		{shop.LeadTimeTool(), "description", "Returns how long the matching items take to come.\n\nThe result is in nanoseconds."},
		{shop.Ring(), "description", "Rings the bell."},
	} {
		info := tc.tool.Info()
		if got := gjson.GetBytes(info.Sent, tc.path).String(); got != tc.want || info.Err != nil {
			t.Errorf("%s, %s: %v\n got %s\nwant %s", info.Name, tc.path, info.Err, got, tc.want)
		}
	}
	if info := s.SearchTool().Info(); !info.ReadOnly || info.Timeout.Seconds() != 90 || !s.ShipTool().Info().NeedsApproval {
		t.Errorf("a marker's settings are lost: %+v", info)
	}
}

func TestCalls(t *testing.T) {
	var s shop.Shop
	for _, tc := range []struct {
		tool        *tenon.Tool
		input, want string
	}{
		{s.SearchTool(), `{"filter":{"colours":["green"]}}`, `["green"]`},
		{s.SearchTool(), `{"filter":{"colours":[],"not":{"colours":["blue"]}}}`, "does not match the schema"},
		{s.GetItemByIDTool(), `{"id":9007199254740993}`, "9007199254740993 false"},
		{s.ShipTool(), `{"speed":"fast","at":"2030-01-02T03:04:05Z","items":["a","b"]}`, "20 2030 0s a+b"},
		{s.CloseTool(), `{}`, "Done."},
		{s.CloseTool(), `{}`, "already closed"},
		{shop.Ring(), `{}`, "Done."},
		{shop.LeadTimeTool(), `{"pattern":"^tea"}`, "3600000000000"},
		{shop.LeadTimeTool(), `{}`, "pattern: required"},
	} {
		call, err := tc.tool.Call(t.Context(), tenon.CallRequest{Input: []byte(tc.input), Approval: &tenon.Decision{}})
		if err != nil {
			t.Fatal(err)
		}
		if got := call.Result.Text(); !strings.Contains(got, tc.want) {
			t.Errorf("%s(%s) = %s, want %s", call.Name, tc.input, got, tc.want)
		}
	}
}

// module returns a folder that holds a module with these names and contents.
func module(t *testing.T, files ...string) string {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	dir := t.TempDir()
	for files = append(files, "go.mod", "module m\n\ngo 1.26\n"); len(files) > 0; files = files[2:] {
		if err := os.WriteFile(filepath.Join(dir, files[0]), []byte(files[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFaultsHaveFileAndLine(t *testing.T) {
	const marked = "// It works.\n//tenon:tool"
	cases := [][2]string{ // each follows a package clause
		{marked + "\nfunc A(c chan int) {}", "4: a model cannot supply parameter c of A: chan int"},
		{marked + "\nfunc B(in struct{ F func() }) {}", "4: a model cannot supply parameter in of B: in field F"},
		{marked + "\nfunc C(db *struct{ conn int }) {}", "4: a model cannot supply parameter db of C: struct{conn int} has no field"},
		{marked + "\nfunc D() (int, bool)", "4: D must return one value"},
		{marked + "\nfunc E() func()", "4: the result of E"},
		{marked + "\nfunc F[T any](v T) {}", "4: F is generic"},
		{marked + "\nfunc G(int) {}", "4: each parameter of G needs a name"},
		{marked + "\nfunc H(a Missing) {}", "4: a model cannot supply parameter a of H: its type does not compile"},
		{marked + "\nfunc I() {}; func ITool() {}", "4: ITool is the name"},
		{marked + " read-only\nfunc J() {}", `3: unknown setting "read-only"`},
		{marked + " timeout=5\nfunc K() {}", "3: timeout=5 is not a time"},
		{marked + " name=j\nfunc L() {}", `3: J is already the tool "j"`},
		{marked + "\nfunc Météo() {}", "3: the tool cannot be named"},
		{marked + "\ntype T int", "3: //tenon:tool must be in the doc comment"},
		{"\n// tenon:tool\nfunc M() {}", "3: write the marker as"},
		{"\n//tenon:tool\nfunc N() {}", "4: N needs a doc comment"},
		{"// It works.\n//   - a: one\n//   - dya: two\n//tenon:tool\nfunc O(a, day int) {}", "6: the doc comment of O lists dya, which is no parameter, and not day"},
	}
	var files []string
	for i, tc := range cases {
		files = append(files, string(rune('a'+i))+".go", "package m\n"+tc[0]+"\n")
	}
	_, err := gen.Generate(t.Context(), module(t, files...), ".")
	if err == nil {
		t.Fatal("no error")
	}
	for i, tc := range cases {
		if want := files[2*i] + ":" + tc[1]; !strings.Contains(err.Error(), want) {
			t.Errorf("want %s in:\n%v", want, err)
		}
	}
}

func TestLifeOfTheFile(t *testing.T) {
	const source = "package m\n\nvar context = ATool\n\n// A works.\n//\n//tenon:tool\nfunc A() {}\n"
	dir := module(t, "a.go", source)
	step := func(name, text string, stale bool) gen.File {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		files, err := gen.Generate(t.Context(), dir, ".")
		if err != nil || len(files) != 1 || files[0].Stale != stale || files[0].Write() != nil {
			t.Fatalf("got %+v, %v; want one file with Stale %v", files, err, stale)
		}
		return files[0]
	}
	first := step("a.go", source, true)
	if !strings.Contains(string(first.Source), `context2 "context"`) {
		t.Errorf("an import hides a variable:\n%s", first.Source)
	}
	step("a.go", "\uFEFF"+strings.ReplaceAll(source, "\n", "\r\n"), false)
	step("tenon_gen.go", strings.ReplaceAll(string(first.Source), "\n", "\r\n"), false)
	step("a.go", strings.ReplaceAll(source, "A", "B"), true) // the old output no longer compiles
	step("a.go", "package m\n", true)
	if _, err := os.Stat(first.Path); err == nil {
		t.Error("the file outlives the last marker")
	}
}

func TestRefusals(t *testing.T) {
	for want, files := range map[string][]string{
		"nothing is marked": {"a.go", "package m\n"},
		"a.go:2":            {"a.go", "package m\nfunc {\n"},
		"left alone":        {"tenon_gen.go", "package m\n\n// A works.\n//tenon:tool\nfunc A() {}\n"},
	} {
		if _, err := gen.Generate(t.Context(), module(t, files...), "."); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
