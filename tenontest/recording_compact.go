package tenontest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	compactVersion = 2       // of the file that CompactRecording returns
	maxExpanded    = 4 << 30 // bytes in all its requests, once they are whole again
)

// A recordingFile is a recording as it is stored, in either version.
type recordingFile struct {
	Version   int               `json:"version"`
	Exchanges []compactExchange `json:"exchanges"`
}

type compactExchange struct {
	Repeats repeats `json:"repeats,omitzero"`
	Exchange
}

// repeats is what a request's body leaves out, because the request before it has the same.
type repeats struct {
	Tools    bool `json:"tools,omitzero"`
	System   bool `json:"system,omitzero"`
	Messages int  `json:"messages,omitzero"` // the first so many
}

// A repeatable has the parts of a request that the next may repeat, as JSON.
type repeatable struct {
	tools, system string
	messages      []string
}

func repeatableOf(body gjson.Result) repeatable {
	var r repeatable
	for key, value := range body.ForEach {
		switch key.Str {
		case "tools":
			r.tools = value.Raw
		case "system":
			r.system = value.Raw
		case "messages":
			for _, m := range elements(value) {
				r.messages = append(r.messages, m.Raw)
			}
		}
	}
	return r
}

// CompactRecording returns a file for [ReadRecording] in which each request leaves out what it
// repeats of the one before. So it grows with the length of a conversation, where that of
// [Recording.WriteFile] grows with its square. Its format has the version 2.
func CompactRecording(exchanges iter.Seq[Exchange]) ([]byte, error) {
	file := recordingFile{Version: compactVersion}
	var last repeatable
	for e := range exchanges {
		body := gjson.ParseBytes(e.Request.Body)
		this := repeatableOf(body)
		same := this.sharedWith(last)
		if same != (repeats{}) {
			e.Request.Body = this.leaveOut(body, same)
		}
		file.Exchanges = append(file.Exchanges, compactExchange{same, e})
		last = this
	}
	return marshalFile(file)
}

func (r repeatable) sharedWith(last repeatable) repeats {
	same := repeats{Tools: r.tools != "" && r.tools == last.tools, System: r.system != "" && r.system == last.system}
	for same.Messages < min(len(r.messages), len(last.messages)) && r.messages[same.Messages] == last.messages[same.Messages] {
		same.Messages++
	}
	return same
}

func (r repeatable) leaveOut(body gjson.Result, same repeats) json.RawMessage {
	var fields []string
	for key, value := range body.ForEach {
		switch {
		case key.Str == "tools" && same.Tools, key.Str == "system" && same.System:
		case key.Str == "messages" && same.Messages > 0:
			fields = append(fields, key.Raw+":"+jsonArray(r.messages[same.Messages:]))
		default:
			fields = append(fields, key.Raw+":"+value.Raw)
		}
	}
	return json.RawMessage("{" + strings.Join(fields, ",") + "}")
}

// restore returns the parts of a whole request, given those that its file has.
func (r repeatable) restore(same repeats, last repeatable) (repeatable, error) {
	if same.Tools && last.tools == "" || same.System && last.system == "" || same.Messages < 0 || same.Messages > len(last.messages) {
		return r, errors.New(`its "repeats" names what the request before it lacks`)
	}
	if same.Tools {
		r.tools = last.tools
	}
	if same.System {
		r.system = last.system
	}
	r.messages = append(last.messages[:same.Messages], r.messages...)
	return r, nil
}

func (r repeatable) size() int64 {
	size := int64(len(r.tools) + len(r.system))
	for _, m := range r.messages {
		size += int64(len(m))
	}
	return size
}

// walk calls visit with the parts of each whole request, which the next overwrites.
func (f *recordingFile) walk(visit func(compactExchange, repeatable) error) error {
	var last repeatable
	for i, e := range f.Exchanges {
		var err error
		last, err = repeatableOf(gjson.Parse(compactJSON(e.Request.Body))).restore(e.Repeats, last)
		if err == nil {
			err = visit(e, last)
		}
		if err != nil {
			return fmt.Errorf("exchange %d: %w", i+1, err)
		}
	}
	return nil
}

// expand returns the exchanges with whole requests. It measures them before it makes any.
func (f *recordingFile) expand() (exchanges []Exchange, err error) {
	var size int64
	err = f.walk(func(e compactExchange, whole repeatable) error {
		if size += whole.size(); size > maxExpanded && e.Repeats != (repeats{}) {
			return errors.New("the requests up to here come to over 4 GiB; cut the file's exchanges short")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	exchanges = slices.Grow(exchanges, len(f.Exchanges))
	err = f.walk(func(e compactExchange, whole repeatable) error {
		if e.Repeats != (repeats{}) {
			e.Request.Body = whole.putBack(compactJSON(e.Request.Body), e.Repeats)
		}
		exchanges = append(exchanges, e.Exchange)
		return nil
	})
	return exchanges, err
}

func (r repeatable) putBack(body string, same repeats) json.RawMessage {
	if same.Tools {
		body = set(body, "tools", r.tools)
	}
	if same.System {
		body = set(body, "system", r.system)
	}
	if same.Messages > 0 {
		body = set(body, "messages", jsonArray(r.messages))
	}
	return json.RawMessage(body)
}

// compactJSON drops a file's indentation, which would be repeated too.
func compactJSON(valid []byte) string {
	var b bytes.Buffer
	_ = json.Compact(&b, valid)
	return b.String()
}
