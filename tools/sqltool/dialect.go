package sqltool

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A dialect splits SQL as one database does, as far as is needed to find parameters.
type dialect struct {
	name  string
	rules []rule // the first that matches gives the next token
}

type rule struct {
	kind    kind
	pattern *regexp.Regexp
}

type token struct {
	kind kind
	text string
}

type kind int

const (
	symbol      kind = iota
	blank            // space, or a comment
	word             // a keyword, or a name without quotes
	operand          // a number, a string or a quoted name
	placeholder      // a parameter in the database's own spelling

	// The rules for these match only how they start.
	nestedComment
	dollarQuote
	unclosed
)

func (t token) is(keywords ...string) bool {
	return t.kind == word && slices.Contains(keywords, strings.ToUpper(t.text))
}

func match(k kind, pattern string) rule { return rule{k, regexp.MustCompile(`^(?s:` + pattern + `)`)} }

// To both databases, all that is not ASCII is a letter.
const (
	letter   = `[A-Za-z_[:^ascii:]]`
	wordRest = `[\w$[:^ascii:]]`
)

// The tokens of SQLite, whose comments do not nest and whose brackets quote a name.
var sqliteDialect = &dialect{"SQLite", []rule{
	match(blank, `[\s\x{FEFF}]+|--[^\n]*|/\*.*?(?:\*/|$)`),
	match(operand, `'[^']*'|"[^"]*"|\[[^\]]*\]|\d\w*|`+"`[^`]*`"),
	match(unclosed, "['\"[`]"),
	match(placeholder, `\?\d*|:\d+|[$@#]`+wordRest+`+`),
	match(word, letter+wordRest+`*`),
	match(symbol, `::|.`),
}}

// A string with escapes goes on, escapes and all, in one that starts a later line.
const (
	escapedString = `'(?:[^'\\]|\\.|'')*'`
	lineBreak     = `[ \t\f]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r])*`
)

// The tokens of PostgreSQL, to which ? and @ are operators.
var postgresDialect = &dialect{"PostgreSQL", []rule{
	match(blank, `[\s\v]+|--[^\n\r]*`),
	match(nestedComment, `/\*`),
	match(operand, `[eE]`+escapedString+`(?:`+lineBreak+escapedString+`)*|'[^']*'|"[^"]*"|\d\w*\.?`),
	match(dollarQuote, `\$(?:`+letter+`[\w[:^ascii:]]*)?\$`),
	match(unclosed, `[eE]?'|"`),
	match(placeholder, `\$`+wordRest+`+`),
	match(word, letter+wordRest+`*`),
	match(symbol, `::|.`),
}}

var errNUL = errors.New("the SQL holds a NUL character") // where both databases would stop reading

// split returns tokens that add up to text.
func (d *dialect) split(text string) (tokens []token, err error) {
	if strings.ContainsRune(text, 0) {
		return nil, errNUL
	}
	for text != "" {
		t := d.next(text)
		if t.kind == unclosed {
			return nil, fmt.Errorf("the string, name or comment that starts with %.20q never ends", text)
		}
		tokens = append(tokens, t)
		text = text[len(t.text):]
	}
	return tokens, nil
}

// next returns the token that text starts with.
func (d *dialect) next(text string) (t token) {
	for _, r := range d.rules {
		if t = (token{r.kind, r.pattern.FindString(text)}); t.text != "" {
			break
		}
	}
	switch t.kind {
	case dollarQuote:
		if quoted, _, closed := strings.Cut(text[len(t.text):], t.text); closed {
			return token{operand, t.text + quoted + t.text}
		}
		t.kind = unclosed
	case nestedComment:
		if n := commentLength(text); n > 0 {
			return token{blank, text[:n]}
		}
		t.kind = unclosed
	}
	return t
}

// commentLength returns the length of the comment that text starts with, which may hold
// others, or 0 if it never ends.
func commentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return 0
}
