package cmdtool_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/cmdtool"
)

// TestMain lets the test binary be the program, in the role that ROLE names.
func TestMain(m *testing.M) {
	switch role := os.Getenv("ROLE"); role {
	case "":
		os.Exit(m.Run())
	case "args":
		fmt.Printf("%q", os.Args[1:])
	case "cat":
		_, _ = io.Copy(os.Stdout, os.Stdin)
	case "env":
		dir, _ := os.Getwd()
		fmt.Println(filepath.Base(dir), os.Environ())
	case "fail":
		fmt.Println("partial \xff")
		fmt.Fprintln(os.Stderr, "no such thing")
		os.Exit(3)
	case "flood":
		fmt.Print("first")
		for range 100 {
			os.Stdout.Write(bytes.Repeat([]byte("."), 1<<20))
		}
		fmt.Print("last")
	case "wait", "leave": // start a child, and wait for it or not
		child := exec.Command(os.Args[0], os.Args[1])
		child.Env, child.Stderr = []string{"ROLE=child"}, os.Stderr
		ready, _ := child.StdoutPipe()
		_ = child.Start()
		_, _ = ready.Read(make([]byte, 1))
		if role == "wait" {
			_ = child.Wait()
		}
	case "child": // lives as long as its connection to the test
		conn, _ := net.Dial("tcp", os.Args[1])
		fmt.Println()
		_, _ = io.Copy(io.Discard, conn)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func self(t *testing.T, role string, args ...string) cmdtool.Command {
	if testing.Short() {
		t.Skip("this test starts programs")
	}
	program, err := os.Executable()
	must(t, err)
	return cmdtool.Command{Args: append([]string{program}, args...), Env: []string{"ROLE=" + role}}
}

func newTool[In any](t *testing.T, c cmdtool.Command, opts ...tenon.Option) *tenon.Tool {
	t.Helper()
	tool, err := cmdtool.Func[In]("run", "Run the program.", c, opts...)
	must(t, err)
	return tool
}

func call(t *testing.T, tool *tenon.Tool, input string) *tenon.CallResult {
	t.Helper()
	c, err := tool.Call(t.Context(), tenon.CallRequest{Input: []byte(input)})
	must(t, err)
	return c.Result
}

type slots struct {
	Text  string   `json:"text,omitempty"`
	Tag   string   `json:"tag,omitempty"`
	Short string   `json:"short,omitempty"`
	Loud  bool     `json:"loud,omitempty"`
	Files []string `json:"files,omitempty"`
}

func TestSlots(t *testing.T) {
	tool := newTool[slots](t, self(t, "args", "{loud?-v}", "--tag={tag}", "-o{short}", "--", "{text}", "{files}"))
	for input, want := range map[string][]string{
		`{}`:                                 {"--"},
		`{"loud":false,"files":[]}`:          {"--"},
		`{"loud":true,"tag":"-x y"}`:         {"-v", "--tag=-x y", "--"},
		`{"short":"a","files":["b c","é"]}`:  {"-oa", "--", "b c", "é"},
		`{"text":"","tag":"{text}"}`:         {"--tag={text}", "--", ""},
		`{"text":"$HOME; echo * | cat\n'a"}`: {"--", "$HOME; echo * | cat\n'a"},
	} {
		if got := call(t, tool, input).Text(); got != fmt.Sprintf("%q", want) {
			t.Errorf("%s: got %s, want %q", input, got, want)
		}
	}
	for input, want := range map[string]string{
		`{"text":"-rf"}`:           "take for a flag",
		`{"text":"--"}`:            "take for a flag",
		`{"files":["a","--help"]}`: "take for a flag",
		`{"short":""}`:             "cannot be empty",
		`{"text":"a\u0000b"}`:      "NUL",
		`{"text":["a"]}`:           "schema",
	} {
		if got := call(t, tool, input); !got.IsError || got.Unknown || !strings.Contains(got.Text(), want) {
			t.Errorf("%s: got %q, want an error with %q", input, got.Text(), want)
		}
	}
}

func TestAnEmptyValueOpensNoWayToAFlag(t *testing.T) {
	tool := newTool[struct{ A, B string }](t, self(t, "args", "{A}{B}"))
	if got := call(t, tool, `{"A":"","B":"-x"}`); !got.IsError {
		t.Errorf("got %s", got.Text())
	}
}

func TestNumbersAreExactAndPlain(t *testing.T) {
	def := tenon.Definition{Name: "run", InputSchema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"number"}}}`)}
	tool, err := cmdtool.Raw(def, self(t, "args", "--n={n}", "{{n}}", "{}"))
	must(t, err)
	for n, want := range map[string]string{"9007199254740993": "9007199254740993", "2.1e7": "21000000", "-3.0": "-3", "0.0": "0", "0.1": "0.1"} {
		if got := call(t, tool, `{"n":`+n+`}`).Text(); got != `["--n=`+want+`" "{n}" "{}"]` {
			t.Errorf("%s: got %s", n, got)
		}
	}
}

func TestAnAgentSendsInputToStdin(t *testing.T) {
	c := self(t, "cat")
	c.Stdin = true
	const input = `{"ID":9007199254740993}`
	srv := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("run", input)), tenontest.Say("Done."))
	agent, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: []*tenon.Tool{newTool[struct{ ID int64 }](t, c)}})
	must(t, err)
	_, err = agent.Run(t.Context(), "Run it.")
	must(t, err)
	if got := srv.Requests()[1].Results()[0].Text; got != input {
		t.Errorf("got %s", got)
	}
}

func TestTheEnvironmentHasNoKey(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "dummy-secret")
	t.Setenv("OTHER_TOKEN", "dummy-secret")
	c := self(t, "env")
	c.Dir, c.Env = t.TempDir(), append(c.Env, "GIVEN=yes")
	got := call(t, newTool[struct{}](t, c), "").Text()
	if strings.Contains(got, "dummy-secret") || !strings.Contains(got, "GIVEN=yes") || !strings.Contains(got, "PATH=") || !strings.HasPrefix(got, filepath.Base(c.Dir)) {
		t.Errorf("got %s", got)
	}
}

func TestExitStatus(t *testing.T) {
	const printed = "partial \uFFFD\n[standard error]\nno such thing"
	c := self(t, "fail")
	if got := call(t, newTool[struct{}](t, c), ""); !got.IsError || got.Unknown || got.Text() != "Error: the program failed (exit status 3)\n"+printed {
		t.Errorf("got %q", got.Text())
	}
	c.OKStatuses = []int{3}
	if got := call(t, newTool[struct{}](t, c), ""); got.IsError || got.Text() != printed {
		t.Errorf("with OKStatuses: got %q", got.Text())
	}
	if got := call(t, newTool[struct{}](t, self(t, "cat")), "").Text(); !strings.Contains(got, "printed nothing") {
		t.Errorf("with no input or output: got %q", got)
	}
}

func TestHugeOutputKeepsItsEnds(t *testing.T) {
	got := call(t, newTool[struct{}](t, self(t, "flood")), "").Text()
	gap := fmt.Sprintf("[%d bytes were left out", 100<<20+9-80_000)
	if len(got) > 81_000 || !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || !strings.Contains(got, gap) {
		t.Errorf("got %d bytes: %s", len(got), strings.ReplaceAll(got, ".", ""))
	}
}

func TestBadCommandsAreRefused(t *testing.T) {
	def := tenon.Definition{Name: "run", InputSchema: json.RawMessage(`{"type":"object","required":["s","list"],"properties":{
		"s":{"type":"string"},"opt":{"type":"string"},"o":{"type":"object"},"list":{"type":"array"}}}`)}
	for want, args := range map[string][]string{
		"no program":              nil,
		"name cannot have a slot": {"{s}"},
		"typo is not a parameter": {"go", "{typo}"},
		"o is an object":          {"go", "{o}"},
		"must be a boolean":       {"go", "{s?-v}"},
		"second array":            {"go", "{list}{list}"},
		"run as code":             {"env", "bash", "-lc", "echo {s}"},
		"be run as code":          {"bash", "-c", "--", "echo {s}"},
		"would be run as code":    {"sh", "-ceux", "echo {s}"},
		"would name a flag":       {"go", "--{s}"},
		"without opt":             {"go", "--out", "{opt}", "{s}"},
		"without list":            {"go", "--out", "{list}", "{s}"},
		"list goes nowhere":       {"go", "{s}"},
		"not found":               {"tenon-no-such-program"},
	} {
		_, err := cmdtool.Raw(def, cmdtool.Command{Args: args, Stdin: slices.Contains(args, "tenon-no-such-program")})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
