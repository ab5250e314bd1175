package agentfile

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/yamlfile"
	"github.com/tenon/tenon/tools/cmdtool"
	"github.com/tenon/tenon/tools/filetool"
)

type filesSource struct {
	Dir    string `key:"files,required" env:"public" doc:"A folder to list, search and read."`
	About  string `key:"about" doc:"What the folder holds, in a sentence for the model."`
	Prefix string `key:"prefix" doc:"Goes before each tool's name, as notes_ does in notes_read_file."`
	Write  bool   `key:"write" doc:"Add write_file."`
	Hidden bool   `key:"hidden" doc:"Open up names that start with a dot."`
	policy
}

func (s *filesSource) open(_ context.Context, l *loader) ([]*tenon.Tool, error) {
	return filetool.New(l.path(s.Dir), &filetool.Options{Prefix: s.Prefix, About: strings.TrimSpace(s.About), Write: s.Write, Hidden: s.Hidden})
}

type commandSource struct {
	Args words `key:"command,required" env:"secret" doc:"A program and its arguments, where {name} stands for a parameter. No shell runs."`
	definition
	InputSchema json.RawMessage `key:"input_schema" doc:"A whole JSON Schema, in place of input."`
	ReadOnly    bool            `key:"read_only" doc:"Vouch that it changes nothing."`
	Stdin       bool            `key:"stdin" doc:"Send the input to standard input, as JSON."`
	OKStatuses  []int           `key:"ok_statuses" doc:"Exit statuses besides 0 that are not failures."`
	process
	policy
}

func (s *commandSource) open(_ context.Context, l *loader) ([]*tenon.Tool, error) {
	var opts []tenon.Option
	if s.ReadOnly {
		opts = append(opts, tenon.ReadOnly())
	}
	def := s.build()
	if s.InputSchema != nil {
		if def.InputSchema = s.InputSchema; s.Input != nil {
			l.Fail(l.at(&s.InputSchema), "both input and input_schema are set: keep one")
		}
	}
	t, err := cmdtool.Raw(def, cmdtool.Command{Args: s.Args, Stdin: s.Stdin, Dir: l.path(s.Dir), Env: s.environ(), OKStatuses: s.OKStatuses}, opts...)
	return []*tenon.Tool{t}, errors.Unwrap(err) // without the name, since the place tells which tool it is
}

// A process is the settings of a program that a source starts.
type process struct {
	Dir string        `key:"dir" env:"public" doc:"The folder that the program runs in. The default is this file's."`
	Env table[string] `key:"env" env:"secret" doc:"Its environment, beyond PATH, HOME and the like. Nothing else is passed on."`
}

func (p *process) environ() (env []string) {
	for _, e := range p.Env {
		env = append(env, e.Key+"="+e.Value)
	}
	return env
}

// words is a command line: a list, or text that is split at its spaces before any
// ${NAME} is expanded.
type words []string

var wordsType = reflect.TypeFor[words]()

func (w *words) decode(l *loader, n *node, s setting) {
	if n.Shape == yamlfile.Scalar {
		fields := strings.Fields(n.Text)
		if len(fields) > 1 && strings.ContainsAny(n.Text, "\"'`|&;<>*“”‘’") {
			l.Fail(n.Position, "no shell runs, so quotes, pipes and * mean nothing here: write the program and each argument as an item of a list")
			return
		}
		split := &node{Position: n.Position, Shape: yamlfile.List}
		for _, field := range fields {
			split.Values = append(split.Values, &node{Position: n.Position, Shape: yamlfile.Scalar, Text: field})
		}
		n = split
	} else if at, ok := strayComma(n); ok {
		l.Fail(at, "the comma before this splits an argument in two: put the whole argument in quotes, or a space after the comma")
	}
	l.decode(n, reflect.ValueOf((*[]string)(w)).Elem(), s)
	l.checkArguments(n.Values, *w)
}

// strayComma finds the like of [gh, --json, title,body], where one comma lacks the space
// that others have.
func strayComma(list *node) (at position, found bool) {
	spaced := false
	for i := 1; i < len(list.Values); i++ {
		last, item := list.Values[i-1], list.Values[i]
		if !last.Plain || !item.Plain || item.Position != (position{Line: last.Line, Column: last.Column + utf8.RuneCountInString(last.Text) + 1}) {
			spaced = true
		} else if !found {
			at, found = item.Position, true
		}
	}
	return at, found && spaced
}

func (*words) schema() object {
	return object{"anyOf": []object{
		{"type": "array", "minItems": 1, "items": object{"type": []string{"string", "number", "boolean"}}},
		{"type": "string"},
	}}
}
