package sqltool

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// parse numbers the parameters of a query, which is a spelling that both databases
// take, and returns their names in that order.
func parse(d *dialect, q Query) (s statement, names []string, err error) {
	tokens, err := d.split(q.SQL)
	if err != nil {
		return s, nil, err
	}
	var out strings.Builder
	var code []token // those so far that are not blank
	ended := false
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		switch {
		case t.kind == blank:
			out.WriteString(t.text)
			continue
		case t.text == ";":
			ended = true
			continue
		case ended:
			return s, nil, errors.New("it has more than one statement: make each a query of its own")
		case t.kind == placeholder:
			return s, nil, fmt.Errorf("it has the parameter %s: write each as :name", t.text)
		case t.text == ":" && i+1 < len(tokens) && tokens[i+1].kind == word:
			name := tokens[i+1].text
			_, declared := q.Input[name]
			if d.separates(code, i > 0 && tokens[i-1].kind == blank, declared) {
				break
			}
			if !asciiWord.MatchString(name) {
				return s, nil, fmt.Errorf("the parameter :%s needs another name: the API takes only ASCII letters, digits and _", name)
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			if i > 0 && tokens[i-1].kind == word {
				out.WriteString(" ") // or LIMIT:n would become the one word LIMIT$1
			}
			t = token{operand, "$" + strconv.Itoa(slices.Index(names, name)+1)}
			i++
		}
		code = append(code, t)
		out.WriteString(t.text)
	}
	if len(code) == 0 {
		return s, nil, errors.New("it has no SQL")
	}
	changes := code[0].is("INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "CREATE", "ALTER", "DROP", "TRUNCATE")
	if changes && !q.Write {
		return s, nil, fmt.Errorf("%s changes the database: mark the query as one that writes", strings.ToUpper(code[0].text))
	}
	returns := slices.ContainsFunc(code, func(t token) bool { return t.is("RETURNING") })
	return statement{sql: out.String(), writes: q.Write, counts: changes && !returns}, names, nil
}

var asciiWord = regexp.MustCompile(`^\w+$`)

// separates reports whether a colon between some code and a word is the database's own,
// and so starts no parameter. PostgreSQL has one in a slice, as in tags[lo:hi], and
// after a key, as in JSON_OBJECT('a':b).
//
// Where only a full parser could tell, it is a parameter if the word is declared as one
// and the colon is not joined to a word before it: tags[:n], tags[CASE WHEN a THEN :n END].
func (d *dialect) separates(code []token, spaced, declared bool) bool {
	open := innermostBracket(code)
	if d != postgresDialect || open < 1 {
		return false
	}
	inSubscript := code[open].text == "[" && !code[open-1].is("ARRAY")
	inObject := code[open-1].is("JSON_OBJECT", "JSON_OBJECTAGG")
	if !inSubscript && !inObject {
		return false
	}
	switch last := code[len(code)-1]; {
	case last.kind == operand, last.text == ")", last.text == "]":
		return true
	case last.kind == word:
		return !spaced || !declared
	case last.text == "[":
		return !declared
	}
	return false
}

// innermostBracket returns the position of the last ( or [ that is still open, or -1.
func innermostBracket(code []token) int {
	closed := 0
	for i, t := range slices.Backward(code) {
		switch t.text {
		case ")", "]":
			closed++
		case "(", "[":
			if closed == 0 {
				return i
			}
			closed--
		}
	}
	return -1
}
