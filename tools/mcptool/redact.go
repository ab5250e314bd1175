package mcptool

import (
	"encoding/json"
	"net/http"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/internal/credentials"
)

// redactor returns a function that strikes every secret known so far from a text.
func (l *link) redactor() func(string) string {
	secrets, own := l.secrets(), l.client.opts.Redact
	if own == nil {
		return secrets.Redact
	}
	return func(text string) string { return own(secrets.Redact(text)) }
}

// secrets returns the credentials that the server has had over l. Of [Options.Headers] only
// Authorization counts, since servers also take settings there, such as the names of toolsets.
func (l *link) secrets() credentials.Secrets {
	e := l.client.remote
	if e == nil {
		return nil
	}
	return credentials.Secrets{}.
		With(credentials.Find(http.Header{"Authorization": e.header["Authorization"]}, nil)...).
		With(credentials.Find(l.header, nil)...).
		With(e.tokens.Issued()...)
}

func redactOutput(redact func(string) string, out tenon.Output) tenon.Output {
	for i, block := range out.Content {
		if text := redact(block.Text()); text != block.Text() {
			out.Content[i] = tenon.Text(text)
		}
	}
	if data, ok := out.Data.(json.RawMessage); ok && redact(string(data)) != string(data) {
		out.Data = nil // what is left might not be JSON
	}
	return out
}
