package main

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tenontest"
)

func TestADashThatEndsThePrompt(t *testing.T) {
	t.Parallel()
	d := newAgentDesk(t, notesAgent, tenontest.Say("Fine.").Forever())
	_, log := d.tenon(1, "run", "Review this: -")
	d.expect(log, "standard input is empty")
	if _, log := d.tenon(0, "run", "What is 5 - 3?"); strings.Contains(log, "tandard input") {
		t.Errorf("an empty pipe gives %q", log)
	}
	out, err := d.command("run", "Grade it with + or -").CombinedOutput() // with no input, as from cron
	if err != nil || d.lastRequest().Text() != "Grade it with + or -" {
		t.Errorf("with no input: %v\n%s", err, out)
	}
	d.stdin = "diff\n"
	_, log = d.tenon(0, "run", "--quiet", "Review this: -")
	if got := d.lastRequest().Text(); got != "Review this:\n\ndiff" || log != "" {
		t.Errorf("the prompt is %q, and standard error %q", got, log)
	}
}

func TestInputThatIsNotSentIsWarnedOfAndLeft(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("a pipe cannot be looked into")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	late := tenontest.Wait(func(context.Context) { _, _ = w.WriteString("late") })
	d := newAgentDesk(t, notesAgent, tenontest.Say("Idle."), tenontest.Reply(late, tenontest.Text("Late.")), tenontest.Say("Early."))
	for _, step := range [][]string{
		{"is a pipe, and was not read", "run", "--id", "r", "Go."},
		{"has data that was not sent", "run", "--quiet", "Go."},
		{"has data that was not sent", "runs", "resume", "--quiet", "r", "Is 5 - 3 even?"},
		{"has data that was not sent", "runs", "post", "r", "Go."},
		{"has data that was not read", "call", "list_files"},
	} {
		cmd := d.command(step[1:]...)
		cmd.Stdin = r
		out, err := cmd.CombinedOutput()
		if err != nil || strings.Count(string(out), step[0]) != 1 {
			t.Errorf("%q: %v\n%s", step, err, out)
		}
	}
	w.Close()
	if n, _ := r.Read(make([]byte, 10)); n != len("late") {
		t.Errorf("%d bytes are left for the script", n)
	}
}

func TestAttach(t *testing.T) {
	t.Parallel()
	d := newAgentDesk(t, notesAgent, tenontest.Say("Fine.").Forever())
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	d.write("a,b.jpg", picture.String())
	d.write("bill.pdf", "%PDF-1.4\n1 0 obj <</Type /Page>> endobj\n%%EOF\n")
	d.write("list.csv", "\ufeffmilk\r\n")
	d.write("sheet.xlsx", "PK\x03\x04\x00\x01")
	d.write("cut.png", picture.String()[:12])
	d.write("empty.txt", "")
	last := func(path string) string {
		return gjson.GetBytes(d.lastRequest().Body, "messages|@reverse|0.content."+path).Raw
	}

	d.tenon(0, "run", "--id", "r", "--attach", "a,b.jpg", "--attach", "bill.pdf", "--attach", "list.csv", "Look.")
	d.expect(last("#.source.media_type"), `["image/png","application/pdf"]`)
	d.expect(last("#.text"), `a,b.jpg`, `"milk\n","Look."]`)
	d.stdin = picture.String()
	d.tenon(0, "runs", "resume", "r", "--attach", "-", "And this?")
	d.expect(last("#.type"), `["text","image","text"]`)
	d.stdin = ""
	d.tenon(0, "runs", "post", "r", "--attach", "bill.pdf", "And this?")
	d.tenon(0, "runs", "resume", "r")
	d.expect(last("#.type"), `["text","document","text"]`)

	for path, want := range map[string]string{"sheet.xlsx": "export it", "cut.png": "image", "empty.txt": "empty", "lost": "lost", "notes": "notes"} {
		_, log := d.tenon(1, "run", "--id", "never", "--attach", path, "Look.")
		d.expect(log, "--attach", want)
	}
	d.tenon(1, "runs", "show", "never")
	_, log := d.tenon(1, "runs", "resume", "r", "--attach", "list.csv")
	d.expect(log, "needs a message")
}
