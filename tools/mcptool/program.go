package mcptool

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tools/internal/process"
)

// A command says how to start a server.
type command struct {
	args, env []string
	dir       string
	stderr    io.Writer
}

func (c *command) dial(ctx context.Context, l *link) (*session, error) {
	// Many programs exit or hang if the first message is not the old handshake.
	s, err := c.dialVersion(ctx, l, lastWithSessions)
	if _, answered := errors.AsType[*jsonrpc.Error](err); answered {
		return c.dialVersion(ctx, l, firstStateless)
	}
	return s, err
}

func (c *command) dialVersion(ctx context.Context, l *link, version string) (*session, error) {
	p, err := c.start()
	if err != nil {
		return nil, err
	}
	s, err := newSession(ctx, l, &tap{program: p, transport: &mcp.IOTransport{Reader: p, Writer: p, MaxLineLength: -1}}, version)
	if err != nil {
		return nil, &startError{err, p.log.String()}
	}
	return s, nil
}

// A startError keeps the program's log out of its text, which can reach the model.
type startError struct {
	error
	log string
}

func (e *startError) Unwrap() error { return e.error }

// errNotRead marks a message that the program cannot have got whole.
var errNotRead = errors.New("the server is not reading")

// A program is a running server, as a stream of messages.
type program struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.Closer
	lines  *bufio.Reader
	unread []byte
	log    tail
	kill   context.CancelFunc
	done   chan struct{}
	once   sync.Once
}

func (c *command) start() (_ *program, err error) {
	if _, err := os.Stat(cmp.Or(c.dir, ".")); err != nil { // Start would blame the program
		return nil, fmt.Errorf("the server's directory: %w", err)
	}
	ctx, kill := context.WithCancel(context.Background())
	r, w := io.Pipe()
	p := &program{stdout: r, lines: bufio.NewReaderSize(r, 64<<10), log: tail{copy: c.stderr}, kill: kill, done: make(chan struct{})}
	p.cmd = process.Command(ctx, c.args[0], c.args[1:]...)
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = c.dir, append(p.cmd.Env, c.env...), w, &p.log
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		kill()
		return nil, fmt.Errorf("starting the server: %w", err)
	}
	go func() {
		_ = p.cmd.Wait()
		_ = p.cmd.Cancel() // for what it left behind
		close(p.done)
		w.Close()
	}()
	return p, nil
}

// Read passes on only the lines that are messages. Many servers also print a banner
// or a log there, which would end the session.
func (p *program) Read(b []byte) (int, error) {
	for len(p.unread) == 0 {
		line, err := p.readLine()
		if err != nil {
			return 0, err
		}
		line = append(bytes.TrimSpace(line), '\n')
		if gjson.ValidBytes(line) && (gjson.GetBytes(line, "jsonrpc").Exists() || gjson.GetBytes(line, "0.jsonrpc").Exists()) {
			p.unread = line
		} else {
			_, _ = p.log.Write(line)
		}
	}
	n := copy(b, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func (p *program) readLine() (line []byte, err error) {
	for more := true; more; {
		var part []byte
		if part, more, err = p.lines.ReadLine(); err != nil {
			return nil, io.EOF
		}
		if line = append(line, part...); len(line) > maxMessageBytes {
			return nil, errHuge
		}
	}
	return line, nil
}

func (p *program) Write(b []byte) (int, error) {
	n, err := p.stdin.Write(b)
	if err != nil && n < len(b)-1 { // all but the newline is a whole message to some readers
		return n, errNotRead
	}
	return n, err
}

// Close asks the program to stop, then tells it to, then kills it.
func (p *program) Close() error {
	p.once.Do(func() {
		p.stdin.Close()
		p.stdout.Close()
		for _, insist := range []func(){func() { _ = p.cmd.Process.Signal(syscall.SIGTERM) }, p.kill} {
			select {
			case <-p.done:
			case <-time.After(time.Second):
				insist()
			}
		}
		<-p.done
		p.kill()
	})
	return nil
}

// ended returns nil while the program runs.
func (p *program) ended() error {
	select {
	case <-p.done:
		return fmt.Errorf("the server stopped (%v)", p.cmd.ProcessState)
	default:
		return nil
	}
}

// A tail keeps the end of a program's log, which says why it would not start.
type tail struct {
	mu   sync.Mutex
	end  []byte
	copy io.Writer
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = append(t.end, b...)
	t.end = t.end[max(len(t.end)-2000, 0):]
	if t.copy != nil {
		_, _ = t.copy.Write(b) // a broken log must not stop the server
	}
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.end), ""))
}
