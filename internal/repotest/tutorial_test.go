//go:build !race

package repotest

import (
	"bufio"
	"context"
	"fmt"
	goast "go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark/ast"
)

const tutorial = "docs/tutorial.md"

// TestTutorial does what the tutorial tells its reader to do, with the files on the page.
func TestTutorial(t *testing.T) {
	steps := readTutorial(t)
	r := reader{program: buildSteps(t, steps), folder: t.TempDir()}
	var did []string
	for i, s := range steps {
		for name, content := range s.files {
			must(t, os.WriteFile(filepath.Join(r.folder, name), []byte(content), 0o600))
		}
		switch {
		case s.command == "go test":
			did = append(did, "test")
			out, err := r.command(t, "-test.v").CombinedOutput()
			if err != nil || !strings.Contains(string(out), "--- PASS") {
				t.Errorf("%s: %v\n%s", s.place, err, out)
			}
		case strings.Contains(s.files["main.go"], chatAddress):
			did = append(did, "chat")
			r.chat(t, i)
		default:
			did = append(did, "run")
			cmd := r.run(t, i)
			cmd.Stdin = strings.NewReader(s.typed + "\n")
			out, err := cmd.Output()
			if err != nil || string(out) != s.output {
				t.Errorf("%s: %v, and it prints\n%swhere the page has\n%s", s.place, err, out, s.output)
			}
		}
	}
	if got, want := strings.Join(did, " "), "run run run run test run run chat"; got != want {
		t.Errorf("the steps found on the page are %q, want %q", got, want)
	}
}

// A lesson is a command that the reader runs.
type lesson struct {
	place   string
	files   map[string]string // all that the reader has saved by then
	command string
	typed   string
	output  string
}

// The paragraph before a block ends with the file to save it in, or with what to type.
var (
	saveAs = regexp.MustCompile("`(\\w+\\.\\w+)`[\\w ]*:$")
	toType = regexp.MustCompile("type `(\\w+)`:$")
)

// readTutorial returns the commands that need no key. It checks that the reader's folder
// compiles after each file that is saved in it.
func readTutorial(t *testing.T) (steps []lesson) {
	t.Helper()
	p, files := readPage(t, tutorial), map[string]string{}
	for block := range nodes[*ast.FencedCodeBlock](p.root) {
		place := fmt.Sprintf("%s:%d", p.name, p.lineAt(block.Info.Segment.Start))
		lead := strings.TrimSpace(string(block.PreviousSibling().Lines().Value(p.source)))
		content := string(block.Lines().Value(p.source))
		switch string(block.Language(p.source)) {
		case "sh":
			for _, command := range strings.Split(content, "\n") {
				if command == "go run ." || command == "go test" {
					steps = append(steps, lesson{place: place, files: maps.Clone(files), command: command, typed: group(toType, lead)})
				}
			}
		case "text":
			steps[len(steps)-1].output = content
		default:
			name := group(saveAs, lead)
			if name == "" {
				t.Fatalf("%s: the paragraph before this block must end with its file's name", place)
			}
			files[name] = content
			if err := checkFolder(load(t), files); err != nil {
				t.Fatalf("%s: %v", place, err)
			}
		}
	}
	return steps
}

func group(re *regexp.Regexp, s string) string {
	if m := re.FindStringSubmatch(s); m != nil {
		return m[1]
	}
	return ""
}

func checkFolder(w *world, files map[string]string) error {
	fset := token.NewFileSet()
	var parsed []*goast.File
	for name, source := range files {
		if filepath.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		parsed = append(parsed, file)
	}
	_, err := (&types.Config{Importer: w}).Check("trip", fset, parsed, nil)
	return err
}

const chatAddress = "127.0.0.1:8080"

// launcher runs the main function of the step in $STEP, or else the reader's tests.
const launcher = `package main

import (
	"os"
	"testing"
)

var mains = map[string]func(){%s}

func TestMain(m *testing.M) {
	if main := mains[os.Getenv("STEP")]; main != nil {
		main()
		return
	}
	m.Run()
}
`

// buildSteps puts every version of main.go in one program, since each would take seconds to build.
func buildSteps(t *testing.T, steps []lesson) (program string) {
	t.Helper()
	files := maps.Clone(steps[len(steps)-1].files)
	maps.DeleteFunc(files, func(name, _ string) bool { return name == "main.go" || filepath.Ext(name) != ".go" })
	var mains string
	for i, s := range steps {
		source := s.files["main.go"]
		first := slices.IndexFunc(steps, func(s lesson) bool { return s.files["main.go"] == source })
		name := fmt.Sprint("main", first)
		files[name+".go"] = strings.NewReplacer("func main()", "func "+name+"()", chatAddress, "127.0.0.1:0").Replace(source)
		mains += fmt.Sprintf(`"%d": %s,`, i, name)
	}
	files["launcher_test.go"] = fmt.Sprintf(launcher, mains)

	folder := t.TempDir()
	program = filepath.Join(folder, "trip.exe")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-o", program)
	for name, source := range files {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(source), 0o600))
		build.Args = append(build.Args, filepath.Join(folder, name))
	}
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

// A reader runs the steps in a folder of their own.
type reader struct{ program, folder string }

func (r reader) command(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, r.program, args...)
	cmd.Dir = r.folder
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "ANTHROPIC_") || strings.HasPrefix(v, "STEP=")
	})
	return cmd
}

func (r reader) run(t *testing.T, step int) *exec.Cmd {
	cmd := r.command(t)
	cmd.Env = append(cmd.Env, fmt.Sprint("STEP=", step))
	cmd.Stderr = t.Output()
	return cmd
}

// serve starts the chat, and returns the address that it prints.
func (r reader) serve(t *testing.T, step int) (url string, stop func()) {
	t.Helper()
	cmd := r.run(t, step)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(stop)
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "Open ")), stop
}

// chat sends the page's three messages, restarts the server, and approves the order.
func (r reader) chat(t *testing.T, step int) {
	url, stop := r.serve(t, step)
	expect(t, request(t, "GET", url, ""), "<html")
	page := string(readPage(t, tutorial).source)
	for i, turn := range []struct{ message, want string }{
		{"What should I pack for Denver?", "get_forecast: wind"},
		{"What is in my closet for snow?", `search_closet: [\"down jacket`},
		{"Please order snow boots.", "approval-requested"},
	} {
		expect(t, page, fmt.Sprintf("%d. %s", i+1, turn.message))
		request(t, "POST", url+"api/chat", fmt.Sprintf(`{"id":"trip","messages":[{"id":"m%d","role":"user","parts":[{"type":"text","text":%q}]}]}`, i, turn.message))
		expect(t, request(t, "GET", url+"api/chat/trip", ""), turn.want)
	}
	stop()

	url, _ = r.serve(t, step)
	call := gjson.Get(request(t, "GET", url+"api/runs", ""), "runs.0.pending.0.id").Str
	request(t, "POST", url+"api/runs/trip/decisions", fmt.Sprintf(`{"call":%q,"approved":true}`, call))
	for !strings.Contains(request(t, "GET", url+"api/chat/trip", ""), "order_item: ordered") {
		time.Sleep(50 * time.Millisecond) // until the server's own deadline
	}
	orders, err := os.ReadFile(filepath.Join(r.folder, "orders.txt"))
	must(t, err)
	if got := strings.Count(string(orders), "snow boots"); got != 2 {
		t.Errorf("the boots were ordered %d times, want once from the terminal and once from the chat", got)
	}
}

func request(t *testing.T, method, url, body string) string {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	req.Header.Set("Content-Type", "application/json")
	res, err := http.DefaultClient.Do(req)
	must(t, err)
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	must(t, err)
	if res.StatusCode >= 300 {
		t.Fatalf("%s %s: %s: %s", method, url, res.Status, answer)
	}
	return string(answer)
}

func expect(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q is not in:\n%s", part, text)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
