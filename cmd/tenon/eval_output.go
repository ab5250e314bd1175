package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/internal/cli"
)

// evalOutput says where a report goes, and what it must reach.
type evalOutput struct {
	json      bool
	out, html string
	threshold float64
}

func evalReportCommand() *cobra.Command {
	var o evalOutput
	cmd := &cobra.Command{
		Use:     "report FILE",
		Short:   "Show a report that was saved with --out or --json, without a model",
		Example: "  tenon eval report report.json --html report.html",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one file of results; see tenon eval report --help")
			}
			if err := o.check(args); err != nil {
				return err
			}
			report, err := eval.ReadReport(args[0])
			if err != nil {
				return err
			}
			return o.write(cmd, report)
		},
	}
	o.addFlags(cmd)
	return gate(cmd)
}

func (o *evalOutput) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print the report as JSON")
	cmd.Flags().StringVar(&o.html, "html", "", "save the report to an HTML `file`")
	cmd.Flags().Float64Var(&o.threshold, "threshold", 0, "fail if the accuracy is below this `share`, such as 0.9")
}

// check finds, before any money is spent, what would lose the report or an input.
func (o *evalOutput) check(inputs []string) error {
	if !(o.threshold >= 0 && o.threshold <= 1) {
		return errors.New("--threshold must be from 0 to 1, such as 0.9")
	}
	if o.out != "" && filepath.Clean(o.out) == filepath.Clean(o.html) {
		return errors.New("--out and --html name the same file")
	}
	for _, path := range []string{o.out, o.html} {
		if path == "" {
			continue
		}
		target, err := os.Stat(path)
		if err == nil && !target.Mode().IsRegular() {
			return fmt.Errorf("cannot save a report as %s: it is not a regular file", path)
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
				return fmt.Errorf("saving the report would overwrite %s: choose another name", input)
			}
		}
		probe, err := os.CreateTemp(filepath.Dir(path), ".tenon-*")
		if err != nil {
			return fmt.Errorf("cannot save a report as %s: %w", path, errors.Unwrap(err))
		}
		if err := errors.Join(probe.Close(), os.Remove(probe.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (o *evalOutput) write(cmd *cobra.Command, r *eval.Report) error {
	asJSON := func(w io.Writer) error { return cli.JSON(w, r) }
	show := r.WriteText
	if o.json {
		show = asJSON
	}
	if err := errors.Join(evalSave(o.out, asJSON), evalSave(o.html, r.WriteHTML), show(cmd.OutOrStdout())); err != nil {
		return err
	}
	err := r.Check(o.threshold)
	if err != nil && !errors.Is(err, eval.ErrIncomplete) {
		return &cli.Exit{Status: exitFailed, Err: err}
	}
	return err
}

// evalSave replaces a file in one step, so that a kill leaves the last whole report.
func evalSave(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var b bytes.Buffer
	if err := write(&b); err != nil {
		return err
	}
	temp := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	defer os.Remove(temp)
	if err := os.WriteFile(temp, b.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// evalProgress draws a bar on a terminal, logs a line now and then anywhere else,
// and saves the report as it grows.
type evalProgress struct {
	w           io.Writer
	out         string
	began, last time.Time
}

func (b *evalProgress) update(p eval.Progress) {
	if p.Done == 0 {
		b.began, b.last = time.Now(), time.Now()
	}
	status := fmt.Sprintf("%d/%d trials, %d passed", p.Done, p.Total, p.Passed)
	if p.APIFailures > 0 {
		status += fmt.Sprintf(", API failed on %d", p.APIFailures)
	}
	if p.Dollars > 0 {
		status += fmt.Sprintf(", $%.2f", p.Dollars)
	}
	if p.Done > 0 {
		left := time.Since(b.began) / time.Duration(p.Done) * time.Duration(p.Total-p.Done)
		status += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	due := time.Since(b.last) >= 5*time.Second
	if cli.IsTerminal(b.w) {
		const width = 20
		full := width * p.Done / p.Total
		fmt.Fprintf(b.w, "\r%s%s %s\x1b[K", strings.Repeat("█", full), strings.Repeat("░", width-full), cli.Line(status, 78-width))
	} else if due {
		fmt.Fprintln(b.w, status)
	}
	if due {
		// The last save reports a failure; until then the trials are safe in memory.
		_ = evalSave(b.out, func(w io.Writer) error { return cli.JSON(w, p.Report()) })
		b.last = time.Now()
	}
}

func (b *evalProgress) clear() {
	if cli.IsTerminal(b.w) {
		fmt.Fprint(b.w, "\r\x1b[K")
	}
}
