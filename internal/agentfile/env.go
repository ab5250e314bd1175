package agentfile

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

var (
	reference = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)(:-[^{}]*)?\})?`)
	braceless = regexp.MustCompile(`(?:^|\s)\$([A-Z][A-Z0-9_]+)(?:$|/)`)
	password  = regexp.MustCompile(`://[^:/@]*:(.+)@|\bpassword=([^&\s]+)`)

	// People give these names to secrets, wherever they use them.
	secretName  = regexp.MustCompile(`(?i)key|token|secret|passw|credential`)
	shortSecret = regexp.MustCompile(`(?i)token|secret|passw|credential`) // a short key names a thing, as PROJECT_KEY does
)

// expand returns a scalar's text with each ${NAME} replaced. Only a setting with an
// env tag can have one, since the rest are sent to the model and stored.
func (l *loader) expand(n *node, s setting) (text string, ok bool) {
	use, before := s.Tag.Get("env"), len(l.Faults)
	if strings.Contains(n.Text, " ") || slices.Contains([]string{"system", "description", "about"}, s.name) {
		l.CheckProse(n)
	}
	if m := braceless.FindStringSubmatch(n.Text); m != nil && use != "" && s.Type != wordsType {
		l.Fail(n.Position, "write ${%s} to use the environment variable", m[1])
	}
	text = reference.ReplaceAllStringFunc(n.Text, func(ref string) string {
		m := reference.FindStringSubmatch(ref)
		name, fallback, value := m[1], m[2], os.Getenv(m[1])
		switch {
		case ref == "$${":
			return "${"
		case use == "":
			l.Fail(n.Position, "%s is sent to the model or stored, so it cannot use the environment: for the text ${, write $${", s.name)
		case name == "":
			l.Fail(n.Position, "write ${NAME} or ${NAME:-default} for an environment variable, or $${ for the text ${")
		case value != "":
			if s.holdsText() {
				l.secrets.add(name, value, use == "secret")
			}
			return value
		case fallback == "":
			l.Fail(n.Position, "the environment variable %s is not set, or is empty: set it, or write ${%[1]s:-default}", name)
		}
		return strings.TrimPrefix(fallback, ":-")
	})
	return text, len(l.Faults) == before
}

// secrets maps each text that must not be shown to what stands for it.
type secrets map[string]string

func (s secrets) add(name, value string, secret bool) {
	mask := "${" + name + "}"
	s.addPassword(value)
	if _, err := os.Stat(value); err == nil && filepath.IsAbs(value) {
		return // the model may need to say such a path back
	}
	// Hiding a short value, such as "true", would garble results.
	if value = strings.TrimSpace(value); shortSecret.MatchString(name) && len(value) >= 4 || (secret || secretName.MatchString(name)) && len(value) >= 8 {
		s.hide(value, mask)
	}
}

func (s secrets) addPassword(address string) {
	if m := password.FindStringSubmatch(address); m != nil && len(m[1]+m[2]) >= 4 {
		s.hide(m[1]+m[2], "${password}")
		if plain, err := url.PathUnescape(m[1] + m[2]); err == nil {
			s.hide(plain, "${password}")
		}
	}
}

func (s secrets) hide(value, mask string) {
	escaped := quote(value)
	light := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value)
	for _, form := range []string{value, light, string(escaped[1 : len(escaped)-1]), url.QueryEscape(value), url.PathEscape(value)} {
		s[form] = mask
	}
}

func (s secrets) replacer() *strings.Replacer {
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, s[value])
	}
	return strings.NewReplacer(pairs...)
}

// masking keeps secrets out of what a tool returns, should its program or server
// repeat one.
func masking(r *strings.Replacer) tenon.Option {
	return tenon.Wrap(func(next tenon.Handler) tenon.Handler {
		return func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
			out, err := next(ctx, input)
			out.Content = slices.Clone(out.Content)
			for i, block := range out.Content {
				if text := r.Replace(block.Text()); text != block.Text() {
					out.Content[i] = tenon.Text(text)
				}
			}
			if data, bad := json.Marshal(out.Data); bad == nil && r.Replace(string(data)) != string(data) {
				out.Data = nil
			}
			if err != nil {
				err = maskedError{r.Replace(err.Error()), err}
			}
			return out, err
		}
	})
}

type maskedError struct {
	text string
	err  error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.err }
