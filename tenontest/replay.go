package tenontest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Script returns the turns that replay the recording. Each expects its
// recorded request: one that differs in its betas or, "stream" aside, as JSON
// is refused with the exchange's number, the path and both values.
func (r *Recording) Script() []Turn {
	script := make([]Turn, len(r.Exchanges))
	for i, e := range r.Exchanges {
		script[i] = e.Response.Turn()
		script[i].expect = func(req *Request) error {
			if d := e.Request.diff(req); d != nil {
				return fmt.Errorf("replay diverged in exchange %d of %d at %v", i+1, len(script), d)
			}
			return nil
		}
	}
	return script
}

// Turn answers any request with the recorded response: byte for byte if it is
// wanted in the form in which it was recorded, and otherwise with a stream
// folded into a message, or a message streamed. Only a converted response
// heeds the methods of Turn that change a message.
func (r RecordedResponse) Turn() Turn {
	return Func(func(req *Request) Turn {
		streamed := strings.HasPrefix(r.ContentType, "text/event-stream")
		turn := Turn{}.with(func(p *plan, _ *Request) { p.verbatim = &response{r.Status, r.ContentType, r.Body} })
		switch wanted := gjson.GetBytes(req.Body, "stream").Bool(); {
		case r.Status != http.StatusOK || wanted == streamed:
			return turn
		case streamed:
			return fold(r.Body)
		case !gjson.Valid(r.Body):
			return Reply().Truncate()
		}
		return messageTurn(r.Body)
	})
}

// messageTurn is the turn that sends a whole message.
func messageTurn(message string) Turn {
	var blocks []Block
	for _, b := range elements(gjson.Get(message, "content")) {
		blocks = append(blocks, RawBlock(b.Raw))
	}
	turn := Reply(blocks...)
	for key, value := range gjson.Parse(message).ForEach {
		if key.Str != "content" {
			turn = turn.Set(key.Str, value.Raw)
		}
	}
	return turn
}

// A difference is the first place where two requests disagree.
type difference struct{ path, recorded, sent string }

func (d *difference) String() string {
	// Show both from shortly before the first byte that differs.
	same := 0
	for same < min(len(d.recorded), len(d.sent)) && d.recorded[same] == d.sent[same] {
		same++
	}
	excerpt := func(s string) string {
		if s == "" {
			return "nothing"
		}
		if end := same + 120; len(s) > end {
			s = s[:end] + "…"
		}
		if same > 80 {
			s = "…" + s[same-60:]
		}
		return strings.ToValidUTF8(s, "")
	}
	return fmt.Sprintf("%s: recorded %s, sent %s", d.path, excerpt(d.recorded), excerpt(d.sent))
}

func (r RecordedRequest) diff(req *Request) *difference {
	normal := func(body []byte) gjson.Result {
		return gjson.Parse(canonical(set(withoutTokens(string(body)), "stream", "false")))
	}
	recorded, sent := normal(r.Body), normal(req.Body)
	if r.PromptOnly {
		for _, key := range []string{"model", "tools", "system", "messages"} {
			if d := diff(key, recorded.Get(key), sent.Get(key)); d != nil {
				return d
			}
		}
		return nil
	}
	if d := diff("", recorded, sent); d != nil {
		d.path = strings.TrimPrefix(d.path, ".")
		return d
	}
	if recorded, sent := betas(http.Header{"Anthropic-Beta": r.Betas}), betas(req.Header); !slices.Equal(recorded, sent) {
		return &difference{"the anthropic-beta header", strings.Join(recorded, ","), strings.Join(sent, ",")}
	}
	return nil
}

// diff compares two values in canonical form.
func diff(path string, recorded, sent gjson.Result) *difference {
	switch {
	case recorded.Raw == sent.Raw:
		return nil
	case recorded.IsObject() && sent.IsObject():
		a, b := recorded.Map(), sent.Map()
		keys := maps.Clone(a)
		maps.Copy(keys, b)
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			if d := diff(path+"."+key, a[key], b[key]); d != nil {
				return d
			}
		}
	case recorded.IsArray() && sent.IsArray():
		// The zero value at the end stands for a missing element.
		a, b := append(recorded.Array(), gjson.Result{}), append(sent.Array(), gjson.Result{})
		for i := range min(len(a), len(b)) {
			if d := diff(path+"."+strconv.Itoa(i), a[i], b[i]); d != nil {
				return d
			}
		}
	}
	return &difference{path, recorded.Raw, sent.Raw}
}
