package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/internal/webtext"
)

// maxFailure bounds the body of an error, which is often a whole web page.
const maxFailure = 4000

// accept asks for JSON where the operation has it.
func (d *document) accept(op *operation) string {
	offered := d.swaggerTypes(op, "produces", "Accept")
	for code, v := range op.Child("responses").All() {
		if response, _ := d.resolve(v); strings.HasPrefix(code, "2") && response.Child("content") != nil {
			offered = slices.Concat(offered, response.Child("content").Keys())
		}
	}
	if best := append(byEase(offered), "application/json")[0]; isJSON(best) && !strings.Contains(best, "*") {
		return best + ", */*;q=0.1"
	}
	return "*/*"
}

func (e *endpoint) send(req *http.Request) (tenon.Output, error) {
	// Only a failure to connect proves that nothing was sent. A transport that reports
	// neither step leaves the outcome unknown.
	var dialed, connected atomic.Bool
	resp, err := e.http.Do(req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { dialed.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})))
	if err != nil {
		reason := e.redact(cause(err).Error())
		switch {
		case dialed.Load() && !connected.Load():
			return tenon.Output{}, fmt.Errorf("nothing was sent, as the server could not be reached: %s", reason)
		case e.reads:
			return tenon.Output{}, fmt.Errorf("the server did not answer: %s", reason)
		}
		return tenon.Output{}, outcomeUnknown("the server did not answer: " + reason)
	}
	defer resp.Body.Close()

	data, err := io.ReadAll(io.LimitReader(resp.Body, int64(e.opts.MaxResponse)+1))
	var note string
	switch {
	case len(data) > e.opts.MaxResponse:
		data = data[:e.opts.MaxResponse]
		note = fmt.Sprintf("[%s. The response is over %d bytes, and only its start follows.]", status(resp), len(data))
	case err != nil && e.reads:
		return tenon.Output{}, fmt.Errorf("the response broke off: %s", e.redact(err.Error()))
	case err != nil: // the status still tells what became of the write
		note = fmt.Sprintf("[%s. The response broke off, and only its start follows.]", status(resp))
	}
	block := e.content(resp, data, note != "")

	code := resp.StatusCode
	if code/100 != 2 && (e.reads || code != http.StatusSeeOther) {
		failure := e.redact(join("\n", status(resp), headerLines(resp, retryHeader), clip(block.Text(), maxFailure)))
		if code == http.StatusUnauthorized && !e.hasCredentials() && len(e.opts.Fixed) == 0 {
			failure = join("\n", strings.TrimSpace(failure), "No credentials are set up for this API."+e.wanted)
		}
		if !e.reads && undecided(resp) {
			return tenon.Output{}, outcomeUnknown(failure)
		}
		return tenon.Output{}, errors.New(failure)
	}
	blocks := []tenon.Block{block}
	if len(data) == 0 {
		blocks = []tenon.Block{tenon.Text(e.redact(status(resp)))}
	}
	if note != "" { // first, where the agent's own limit cannot cut it off
		blocks = slices.Insert(blocks, 0, tenon.Text(e.redact(note)))
	}
	if paging := headerLines(resp, pagingHeader); paging != "" {
		blocks = append(blocks, tenon.Text(e.redact(paging)))
	}
	return tenon.Output{Content: blocks}, nil
}

// undecided reports whether a write may have happened despite this failure. A server can
// fail after its commit, a gateway after passing the write on, and 302 can mean "done"
// or "log in first".
func undecided(resp *http.Response) bool {
	code := resp.StatusCode
	turnedAway := code == http.StatusNotImplemented || code == http.StatusServiceUnavailable && resp.Header.Get("Retry-After") != ""
	return code == http.StatusFound || code >= 500 && !turnedAway
}

func outcomeUnknown(why string) error { return fmt.Errorf("%w: %s", tenon.ErrOutcomeUnknown, why) }

func status(resp *http.Response) string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
	location, err := resp.Location()
	if err != nil {
		return text
	}
	location.User, location.RawQuery, location.Fragment = nil, "", "" // a signed link is a credential too
	if resp.StatusCode/100 == 3 {
		return fmt.Sprintf("%s: the redirect to %s was not followed", text, location)
	}
	return fmt.Sprintf("%s: %s", text, location)
}

// These headers tell the model how to go on.
var (
	pagingHeader = regexp.MustCompile(`(?i)^link:.*rel="?next|^[\w-]*(next|cursor|continuation)[\w-]*: .`)
	retryHeader  = regexp.MustCompile(`^Retry-After:`)
)

func headerLines(resp *http.Response, wanted *regexp.Regexp) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(resp.Header)) {
		line := name + ": " + strings.Join(resp.Header[name], ", ")
		if wanted.MatchString(line) && !strings.HasPrefix(name, "X-Nextjs") {
			lines = append(lines, strings.ToValidUTF8(line, "\uFFFD"))
		}
	}
	return strings.Join(lines, "\n")
}

// content returns a response's body as the model can read it, without credentials.
func (c *client) content(resp *http.Response, data []byte, cut bool) tenon.Block {
	sniffed := http.DetectContentType(data)
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	switch sniffed {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		if !cut {
			return tenon.Image(data)
		}
	case "application/pdf":
		if !cut {
			return tenon.PDF(data)
		}
	}
	size := len(data)
	data = webtext.ToUTF8(data, resp.Header.Get("Content-Type"))
	if !strings.HasPrefix(http.DetectContentType(data), "text/") && (!utf8.Valid(data) || slices.Contains(data, 0)) {
		return tenon.Text(c.redact(fmt.Sprintf("[%d bytes of %s, which cannot be shown as text]", size, cmp.Or(mediaType, sniffed))))
	}
	// Compact JSON costs fewer tokens, and has one spelling for each credential in it.
	if compact, err := jsontext.AppendFormat(nil, data, jsontext.AllowDuplicateNames(true)); err == nil {
		data = compact
	}
	text := c.redact(string(data))
	if cut {
		text = c.trimSecret(text)
	}
	return tenon.Text(strings.ToValidUTF8(text, "\uFFFD"))
}
