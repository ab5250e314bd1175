// Package cmdtool makes a tool of a program with a fixed list of arguments.
//
// No shell runs. The model's input reaches the program in slots, or as JSON on its
// standard input:
//
//	{name}        the value: a string, a number, true or false
//	--tag={name}  the same, inside an argument
//	{name?-v}     the text after the ? if the value is true, and else no argument
//	{{name}}      the literal text {name}
//
// An argument is left out if its value is absent, and repeated for each item if it
// is an array. A value that would begin an argument with "-" is refused, so that
// it cannot become a flag.
//
// This is not a sandbox: the program has all the rights of the caller.
package cmdtool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/internal/process"
)

// A Command is a program and the way to run it.
type Command struct {
	// Args is the program and its arguments, which can have slots. A program with a
	// slash in its name is relative to Dir, and any other is looked for on PATH.
	Args []string

	// Stdin sends the whole input to standard input, as one line of JSON.
	Stdin bool

	Dir string   // the default is the current directory
	Env []string // as NAME=value; beyond these it gets PATH, HOME and the locale, and no key

	// OKStatuses lists the exit statuses besides 0 that are not failures, such as grep's 1.
	OKStatuses []int
}

// Func returns a tool that runs c, with a schema derived from In as by [tenon.Func].
//
// The result is what the program printed. The tool is taken to have side effects
// unless opts has [tenon.ReadOnly]. When its time is up ([tenon.Timeout]), the
// program is killed with all that it started.
func Func[In any](name, description string, c Command, opts ...tenon.Option) (*tenon.Tool, error) {
	info := tenon.Declare[In](name, description).Info()
	if info.Err != nil {
		return nil, fmt.Errorf("cmdtool: tool %q: %w", name, info.Err)
	}
	return Raw(info.Definition, c, opts...)
}

// Raw is like [Func] for a hand-written definition.
func Raw(def tenon.Definition, c Command, opts ...tenon.Option) (*tenon.Tool, error) {
	r := &runner{Command: c}
	r.Env, r.OKStatuses = slices.Clone(c.Env), slices.Clone(c.OKStatuses)
	tool := tenon.Raw(def, r.run, opts...)
	info := tool.Info()
	r.readOnly = info.ReadOnly
	err := info.Err
	if err == nil {
		err = r.prepare(info.InputSchema)
	}
	if err != nil {
		return nil, fmt.Errorf("cmdtool: tool %q: %w", def.Name, err)
	}
	return tool, nil
}

type runner struct {
	Command
	program  string
	args     []argument
	readOnly bool
}

func (r *runner) prepare(schema []byte) (err error) {
	if len(r.Args) == 0 {
		return errors.New("there is no program to run")
	}
	if r.args, err = parseArgs(r.Args, schema, r.Stdin); err != nil {
		return err
	}
	if r.Dir, err = filepath.Abs(r.Dir); err != nil {
		return err
	}
	if _, err := os.Stat(r.Dir); err != nil {
		return err
	}
	if r.program = r.Args[0]; filepath.Base(r.program) != r.program && !filepath.IsAbs(r.program) {
		r.program = filepath.Join(r.Dir, r.program)
	}
	if r.program, err = exec.LookPath(r.program); err != nil {
		return err
	}
	if ext := strings.ToLower(filepath.Ext(r.program)); (ext == ".bat" || ext == ".cmd") && slices.ContainsFunc(r.args, argument.hasSlots) {
		return errors.New("a batch file's arguments pass through a shell: send the input to standard input instead")
	}
	return nil
}

func (r *runner) run(ctx context.Context, input json.RawMessage) (string, error) {
	args, err := fillArgs(r.args, input)
	if err != nil {
		return "", fmt.Errorf("the program was not run: %w", err)
	}
	stdout, stderr := &output{head: 70_000, tail: 10_000}, &output{head: 2_000, tail: 8_000}
	cmd := process.Command(ctx, r.program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Dir, append(cmd.Env, r.Env...), stdout, stderr
	if r.Stdin {
		cmd.Stdin = bytes.NewReader(append(input, '\n'))
	}
	if err := cmd.Start(); err != nil {
		return "", fmt.Errorf("the program was not run: %w", err)
	}
	err = cmd.Wait()
	_ = cmd.Cancel() // nothing that it started outlives the call

	text := stdout.String()
	if s := stderr.String(); s != "" {
		text = strings.TrimLeft(text+"\n[standard error]\n"+s, "\n")
	}
	switch state := cmd.ProcessState; {
	case state == nil:
		return "", err
	case state.Success() || state.Exited() && slices.Contains(r.OKStatuses, state.ExitCode()):
		return cmp.Or(text, fmt.Sprintf("The program printed nothing, and ended with status %d.", state.ExitCode())), nil
	case !state.Exited() && !r.readOnly:
		return "", fmt.Errorf("%w: the program was stopped (%v)\n%s", tenon.ErrOutcomeUnknown, state, text)
	default:
		return "", fmt.Errorf("the program failed (%v)\n%s", state, text)
	}
}

// An output keeps the start and the end of a stream, where a summary often is.
type output struct {
	head, tail int // limits in bytes

	start, end []byte
	total      int64
}

func (o *output) Write(p []byte) (int, error) {
	n := min(len(p), o.head-len(o.start))
	o.start, o.end, o.total = append(o.start, p[:n]...), append(o.end, p[n:]...), o.total+int64(len(p))
	if extra := len(o.end) - o.tail; extra > 0 {
		o.end = slices.Delete(o.end, 0, extra)
	}
	return len(p), nil
}

func (o *output) String() string {
	gap := ""
	if n := o.total - int64(len(o.start)+len(o.end)); n > 0 {
		gap = fmt.Sprintf("\n[%d bytes were left out here. Ask for less.]\n", n)
	}
	return strings.TrimRight(strings.ToValidUTF8(string(o.start)+gap+string(o.end), "\uFFFD"), "\r\n")
}
