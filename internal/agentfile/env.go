package agentfile

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	reference = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)(:-[^{}]*)?\})?`)
	braceless = regexp.MustCompile(`(?:^|\s)\$([A-Z][A-Z0-9_]+)(?:$|/)`)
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
	l.checkSecrecy(n, s, text)
	return text, len(l.Faults) == before
}
