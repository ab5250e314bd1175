package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/tenon/tenon/bench/internal/work"
)

// A runner is a program in runners/, with one of its settings.
type runner struct{ name, dir, variant string }

var runners = []runner{
	{"Floor", "floor", ""},
	{"Tenon", "tenon", ""},
	{"Official Go, DisableThread", "official", "DisableThread"},
	{"Official Go", "official", ""},
	{"fantasy", "others/fantasy", ""},
	{"eino", "others/eino", ""},
	{"Official TypeScript", "typescript", ""},
	{"Official TypeScript, eager", "typescript", "runToolsEagerly"},
	{"pydantic-ai", "python", ""},
}

// earlier is Tenon as the flag -before gives it.
var earlier = runner{"Tenon before", ".", ""}

func (r runner) isGo() bool { return r.dir != "typescript" && r.dir != "python" }

// commands returns those that install the runner, and the one that starts it.
func (r runner) commands(bin string) (install [][]string, start []string) {
	switch r.dir {
	case earlier.dir:
		return nil, []string{*before}
	case "typescript":
		return [][]string{{"npm", "install", "--no-audit", "--no-fund", "--ignore-scripts"}}, []string{"node", "main.ts"}
	case "python":
		return [][]string{{"python3", "-m", "venv", ".venv"}, {".venv/bin/pip", "install", "-q", "-r", "requirements.txt"}}, []string{".venv/bin/python", "main.py"}
	}
	program := filepath.Join(bin, filepath.Base(r.dir))
	return [][]string{{"go", "build", "-o", program, "."}}, []string{program}
}

func (r runner) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = filepath.Join("runners", r.dir)
	return cmd
}

func (r runner) install(ctx context.Context, bin string) error {
	steps, _ := r.commands(bin)
	for _, args := range steps {
		if out, err := r.command(ctx, args).CombinedOutput(); err != nil {
			return fmt.Errorf("installing %s (leave it out with -runner): %w\n%s", r.name, err, out)
		}
	}
	return nil
}

// A sample is one run.
type sample struct {
	work.Cost
	peakMiB float64
}

func (r runner) run(ctx context.Context, bin string, w work.Work) (sample, error) {
	home, err := os.MkdirTemp(bin, "home")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(home)
	w.Variant = r.variant
	arg, _ := json.Marshal(w)
	_, start := r.commands(bin)
	cmd := r.command(ctx, append(start, string(arg)))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home} // no key, profile or proxy of the user's
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return sample{}, ctx.Err()
	}
	if err != nil {
		return sample{}, fmt.Errorf("%w: %.2000s", err, &stderr)
	}
	if _, err := os.Stat(filepath.Join(home, work.StoreFile)); err != nil && w.Stored && !peers.has(r) && !floor.has(r) {
		return sample{}, errors.New("it made no store; leave the work out with -work")
	}
	s := sample{peakMiB: float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
	if runtime.GOOS == "darwin" { // which counts in bytes
		s.peakMiB /= 1024
	}
	return s, json.Unmarshal(out, &s.Cost)
}
