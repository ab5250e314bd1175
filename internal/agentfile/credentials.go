package agentfile

import (
	"os"
	"regexp"
	"strings"

	"github.com/tenon/tenon/internal/yamlfile"
)

// A credential is known by the name that it stands under, or by its form. So one is found
// also if it was typed into the file, or came from a variable with a name that says nothing.

// These are the ends of names. TOKEN_URL and MAX_TOKENS name no credential.
const (
	sureEnding  = `token|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie|(?:api|access|secret|private|auth|license)[_-]?key|(?:\b|_)(?:pass|pwd|pat)`
	maybeEnding = `key|auth|sig|signature` // it depends on the value
	scheme      = `(?:(?:bearer|basic|token|bot) +)?`
)

var (
	sureName  = regexp.MustCompile(`(?i)(?:` + sureEnding + `)$`)
	maybeName = regexp.MustCompile(`(?i)(?:` + maybeEnding + `)$`)

	// A name such as API_TOKEN_PROD may hold a credential too, unless its end says what else it holds.
	innerName = regexp.MustCompile(`(?i)(?:token|secret|passw(?:or)?d|api_?key)[_-]`)
	otherEnd  = regexp.MustCompile(`(?i)(?:id|name|type|header|scopes?|audience|issuer|user|host|region|version|prefix|file|ttl|expiry)$`)

	ownScheme = regexp.MustCompile(`(?i)^` + scheme)

	// As in --token=x, ?api_key=x, "Authorization: Bearer x" and {"secret": "x"}.
	namedValue = regexp.MustCompile(`(?i)([\w-]*(?:` + sureEnding + `|` + maybeEnding + `))"?(?:=|: *)"?` + scheme + `([^\s&;"']+)`)

	// The forms that some large services give their tokens, a JWT, and a private key.
	knownToken = regexp.MustCompile(`\b(?:(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|AIza|ntn_|lin_api_)[\w-]{16,}` +
		`|(?:hf|npm)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+`)

	longRun    = regexp.MustCompile(`[A-Za-z0-9]{16,}`)
	oneWord    = regexp.MustCompile(`^[^\s/:.]{8,}$`)      // so not a path, an address or a file's name
	dashedKey  = regexp.MustCompile(`^[A-Za-z0-9-]{16,}$`) // such as a UUID; a key that is shorter, or has _, often names a thing
	letter     = regexp.MustCompile(`[A-Za-z]`)
	digits     = regexp.MustCompile(`\d+`)
	plainWord  = regexp.MustCompile(`^[A-Za-z]{1,11}$`)
	slot       = regexp.MustCompile(`\{[\w?-]+\}|^\$\w+$`)            // the program fills it in
	identifier = regexp.MustCompile(`(?i)(?:id|sha|commit)$|sha\d+:`) // random, and no secret
	notInName  = regexp.MustCompile(`\W+`)
)

// looksRandom reports whether text has a long run of letters with digits scattered through it.
func looksRandom(text string) bool {
	for _, run := range longRun.FindAllString(text, -1) {
		if len(digits.FindAllString(run, 2)) == 2 {
			return true
		}
	}
	return false
}

// looksLikeToken reports whether text is one word of letters, which has digits too or is very long.
func looksLikeToken(text string) bool {
	if !oneWord.MatchString(text) || !letter.MatchString(text) {
		return false
	}
	return digits.MatchString(text) || longRun.MatchString(text)
}

// isCredential reports whether value is one, given the name that it stands under.
func isCredential(name, value string) bool {
	switch {
	case sureName.MatchString(name):
		return true
	case innerName.MatchString(name) && !otherEnd.MatchString(name) && looksLikeToken(value):
		return true
	case maybeName.MatchString(name):
		return looksRandom(value) || dashedKey.MatchString(value) && digits.MatchString(value)
	}
	return false
}

// withoutScheme returns the x of "Bearer x", which a server may repeat alone.
func withoutScheme(text string) string {
	return ownScheme.ReplaceAllString(strings.TrimSpace(text), "")
}

// credentialsIn returns those in the text of a setting, each under its name.
func credentialsIn(name, text string) (found []entry[string]) {
	consider := func(name, value string) {
		if isCredential(name, value) {
			found = append(found, entry[string]{name, value})
		}
	}
	consider(name, withoutScheme(text))
	for _, m := range namedValue.FindAllStringSubmatch(text, -1) {
		consider(m[1], m[2])
	}
	if m := password.FindStringSubmatch(text); m != nil {
		consider("password", m[1])
	}
	for _, token := range knownToken.FindAllString(text, -1) {
		consider("token", token)
	}
	return found
}

// checkCredentials hides the credentials in text, which is n with its variables expanded,
// and warns if one was typed into the file.
func (l *loader) checkCredentials(n *node, name, text string) {
	for _, c := range credentialsIn(name, text) {
		if !l.canBeSecret(c.Value) {
			continue
		}
		variable := strings.ToUpper(strings.Trim(notInName.ReplaceAllString(c.Key, "_"), "_"))
		typed := strings.Contains(n.Text, c.Value)
		fate := "it is hidden in results"
		if typed && isPlain(c.Value) {
			fate = "it is too plain to hide wherever it occurs" // as the password "postgres" is
		} else {
			l.secrets.hideToken(c.Value, variable)
		}
		if typed && !l.warned[n.Position] {
			l.warn(n.Position, "a secret seems to be typed here; %s, and whoever reads this file has it: put it in the environment, and write ${%s}", fate, variable)
		}
	}
}

// isPlain reports whether value could well occur in a result by chance.
func isPlain(value string) bool { return len(value) < minSecret || plainWord.MatchString(value) }

// canBeSecret is false for the switches, paths and slots that also stand under a credential's name.
func (l *loader) canBeSecret(value string) bool {
	_, isBool := yamlfile.Truth(value)
	_, err := os.Stat(l.path(value))
	isPath := err == nil || strings.HasPrefix(value, "./")
	return len(value) >= minNamedSecret && !isBool && !isPath && !slot.MatchString(value)
}

// checkSecrecy looks for credentials in a scalar that has been expanded to text.
func (l *loader) checkSecrecy(n *node, s setting, text string) {
	switch use := s.Tag.Get("env"); {
	case use == "":
		if looksRandom(knownToken.FindString(text)) {
			l.warn(n.Position, "%s seems to hold a secret, and is sent to the model or stored", s.name)
		}
	case s.holdsText():
		l.checkCredentials(n, s.name, text)
		if use == "secret" && s.Type != wordsType {
			l.checkRandom(n, s.name)
		}
	}
}

// checkRandom warns of typed text that only its looks make suspect. That is not hidden, since
// it may as well be an id, which the model has to read and say back.
func (l *loader) checkRandom(n *node, name string) {
	isIdentifier := identifier.MatchString(name) || identifier.MatchString(n.Text)
	if looksRandom(n.Text) && !isIdentifier && !l.warned[n.Position] {
		l.warn(n.Position, "if this is a secret, put it in the environment and write ${NAME}: as it is, it is not hidden in results")
	}
}

// checkArguments finds the credential in the likes of [--token, x]. The nodes were expanded to args.
func (l *loader) checkArguments(nodes []*node, args []string) {
	flag := ""
	for i, value := range args {
		isValue := strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && !strings.HasPrefix(value, "-")
		if isValue && !plainWord.MatchString(nodes[i].Text) { // a word may be a command after a switch
			l.checkCredentials(nodes[i], flag, value)
		}
		_, afterUser, _ := strings.Cut(value, ":")
		if (flag == "-u" || flag == "--user") && !isPlain(afterUser) { // as curl takes it; docker's is a group
			l.checkCredentials(nodes[i], "password", afterUser)
		}
		l.checkRandom(nodes[i], flag)
		flag = value
	}
}
