package agentfile

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	password = regexp.MustCompile(`://[^:/@]*:(.+)@|\bpassword=([^&\s]+)`)

	// People give these names to secrets, wherever they use them.
	secretName  = regexp.MustCompile(`(?i)key|token|secret|passw|credential`)
	shortSecret = regexp.MustCompile(`(?i)token|secret|passw|credential`) // a short key names a thing, as PROJECT_KEY does
)

const (
	// Hiding a value that is shorter, such as "true", would garble results.
	minSecret      = 8
	minNamedSecret = 4

	// A token's first or last characters are hidden too, from this many on, as output is often cut.
	minPiece  = 12
	maxPieced = 4096 // the longest token for which that is done
)

// secrets has the texts that must not be shown, of a file and its sub-agents. Servers'
// logs are masked while later sources still add to it, so it is safe for concurrent use.
type secrets struct {
	mu       sync.Mutex
	masks    map[string]string // what stands for each text
	replacer *strings.Replacer // nil if masks has changed
	escaped  []*escapedSecret
}

// add takes the value of an environment variable. If secret is set, it was used where secrets are.
func (s *secrets) add(name, value string, secret bool) {
	s.addPassword(value)
	if _, err := os.Stat(value); err == nil && filepath.IsAbs(value) {
		return // the model may need to say such a path back
	}
	value = withoutScheme(value)
	switch named := secretName.MatchString(name); {
	case shortSecret.MatchString(name) && len(value) >= minNamedSecret, named && len(value) >= minSecret:
		s.hideToken(value, name)
	case secret && len(value) >= minSecret:
		s.hide(value, name)
	}
}

func (s *secrets) addPassword(address string) {
	if m := password.FindStringSubmatch(address); m != nil && len(m[1]+m[2]) >= minNamedSecret {
		s.hide(m[1]+m[2], "password")
	}
}

// hideToken is like hide for what is surely a credential, and hides its cut forms too.
func (s *secrets) hideToken(value, name string) {
	s.hide(value, name)
	if len(value) > maxPieced || strings.ContainsAny(value, " \n") || strings.Contains(value, "://") {
		return // a piece of a sentence or of an address can be anyone's
	}
	for n := minPiece; n < len(value); n++ {
		s.set(name, value[:n], value[len(value)-n:])
	}
}

// hide has ${name} stand for value, in each way that programs commonly write it.
func (s *secrets) hide(value, name string) {
	s.set(name, value)
	s.setEscaped(value)
	if plain, err := url.PathUnescape(value); err == nil && len(plain) >= minNamedSecret {
		s.set(name, plain)
	}
	if len(value) >= minSecret {
		s.set(name, inBase64(value, base64.RawStdEncoding)...)
		s.set(name, inBase64(value, base64.RawURLEncoding)...)
	}
	for line := range strings.Lines(value) { // logs and searches show one at a time
		if line = strings.TrimSpace(line); len(line) >= minSecret && !strings.HasPrefix(line, "-----") {
			s.set(name, line)
		}
	}
}

// inBase64 returns the characters that value alone decides, at each of the three
// places where it can start within a longer text, and the lines that base64(1) makes of value.
func inBase64(value string, encoding *base64.Encoding) (forms []string) {
	for before := range 3 {
		encoded := encoding.EncodeToString(append(make([]byte, before), value...))
		first, end := (before*8+5)/6, (before+len(value))*8/6
		forms = append(forms, encoded[first:end])
	}
	for line := range slices.Chunk([]byte(forms[0]), 76) {
		if len(line) >= minPiece {
			forms = append(forms, string(line))
		}
	}
	return forms
}

// set keeps the first name that a text is given.
func (s *secrets) set(name string, texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.masks == nil {
		s.masks = map[string]string{}
	}
	for _, text := range texts {
		s.masks[text] = cmp.Or(s.masks[text], "${"+name+"}")
	}
	s.replacer = nil
}

// setEscaped gives each escaped spelling of value the mask that value has.
func (s *secrets) setEscaped(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if secret := newEscapedSecret(value, s.masks[value]); secret != nil {
		s.escaped = append(s.escaped, secret)
	}
}

func (s *secrets) isEmpty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.masks) == 0
}

// mask returns text with a name in place of each secret.
func (s *secrets) mask(text string) string {
	s.mu.Lock()
	if s.replacer == nil {
		s.replacer = longestFirst(s.masks)
	}
	replacer, escaped := s.replacer, s.escaped
	s.mu.Unlock()

	found := map[string]string{}
	for _, secret := range escaped {
		for _, spelling := range secret.findIn(text) {
			found[spelling] = secret.mask
		}
	}
	if len(found) > 0 {
		s.mu.Lock()
		maps.Copy(found, s.masks)
		s.mu.Unlock()
		replacer = longestFirst(found)
	}
	return replacer.Replace(text)
}

func longestFirst(masks map[string]string) *strings.Replacer {
	var pairs []string
	for _, secret := range slices.SortedFunc(maps.Keys(masks), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, secret, masks[secret])
	}
	return strings.NewReplacer(pairs...)
}

// areIn reports whether text has a secret.
func (s *secrets) areIn(text string) bool { return s.mask(text) != text }
