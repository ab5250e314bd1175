package quantity

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// An expression is a parsed formula. The parser is given a placeholder for each
// name and number, so that none of its keywords is reserved and no number is
// rounded to a float.
type expression struct {
	tokens []formulaToken
	root   ast.Node
}

type formulaToken struct {
	text string
	kind tokenKind
}

type tokenKind int

const (
	signToken tokenKind = iota
	numberToken
	nameToken
	functionToken
	piToken
)

const (
	longestExpression = 500 // bytes
	mostTokens        = 200
)

var (
	formulaSigns = strings.NewReplacer("**", "^", "×", "*", "·", "*", "⋅", "*", "÷", "/", "−", "-", "–", "-",
		"[", "(", "]", ")", "⁰", "^0", "¹", "^1", "²", "^2", "³", "^3", "⁴", "^4")
	raisedRun      = regexp.MustCompile(`[⁰¹²³⁴]{2}`)
	formulaPiece   = regexp.MustCompile(`([\pL_][\pL\pM\d_'′₀-₉]*)|((?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?)|([-+*/^(),])|[^\s\p{Z}]`)
	onlyComma      = regexp.MustCompile(`(\b(?:min|max)\([^(),]*),([^(),]*\))`) // which must part two arguments
	commaInNumber  = regexp.MustCompile(`(?:^|[^\pL\d_])\d+,\d`)
	functionByName = map[string]bool{ // whether it takes several arguments
		"ceil": false, "floor": false, "round": false, "abs": false, "min": true, "max": true,
		"sqrt": false, "sin": false, "cos": false, "tan": false, "atan": false,
	}
)

// Names returns the names of the operands that an expression uses, in order of
// first use. The error says why the text is not an expression.
func Names(expression string) ([]string, error) {
	e, err := parseExpression(expression)
	if err != nil {
		return nil, err
	}
	return e.names(), nil
}

func (e expression) names() []string {
	var texts []string
	for _, t := range e.tokens {
		if t.kind == nameToken && !slices.Contains(texts, t.text) {
			texts = append(texts, t.text)
		}
	}
	return texts
}

func parseExpression(text string) (expression, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return expression{}, err
	}
	var masked []string
	for i, t := range tokens {
		if t.kind == signToken {
			masked = append(masked, t.text)
		} else {
			masked = append(masked, "t"+strconv.Itoa(i))
		}
	}
	tree, err := parser.Parse(strings.Join(masked, " "))
	if err != nil {
		return expression{}, fmt.Errorf("%q is not an expression: match the brackets, write * for each product, "+
			"and give each figure that has a unit as a named operand, as in 2 * rise + going", text)
	}
	return expression{tokens, tree.Node}, nil
}

func tokenize(text string) ([]formulaToken, error) {
	if len(text) > longestExpression {
		return nil, fmt.Errorf("an expression is at most %d bytes long: use shorter names, or split the calculation", longestExpression)
	}
	text = onlyComma.ReplaceAllString(text, "$1, $2")
	switch {
	case commaInNumber.MatchString(text):
		return nil, errors.New("a number in an expression has no comma: write 0.9 or 1200, and put a space after a comma between arguments")
	case raisedRun.MatchString(text):
		return nil, errors.New("write a power of two digits with ^")
	}
	pieces := formulaPiece.FindAllStringSubmatch(formulaSigns.Replace(text), -1)
	if len(pieces) > mostTokens {
		return nil, fmt.Errorf("an expression has at most %d names, numbers and signs: split the calculation", mostTokens)
	}
	var tokens []formulaToken
	for i, m := range pieces {
		t := formulaToken{text: m[0]}
		called := i+1 < len(pieces) && pieces[i+1][0] == "("
		switch {
		case m[3] != "":
			t.kind = signToken
		case m[2] != "":
			t.kind = numberToken
		case m[1] == "":
			return nil, fmt.Errorf("an expression cannot hold %q: use names, plain numbers, + - * / ^ and brackets, "+
				"and give each figure that has a unit as a named operand", m[0])
		case called:
			t = formulaToken{strings.ToLower(t.text), functionToken}
			if _, ok := functionByName[t.text]; !ok {
				return nil, fmt.Errorf("%s is not a function: write * for a product, or use ceil, floor, round, abs, min, max, sqrt, sin, cos, tan or atan", m[0])
			}
		case t.text == "pi" || t.text == "π":
			t.kind = piToken
		default:
			t.kind = nameToken
		}
		tokens = append(tokens, t)
	}
	return tokens, nil
}

// token returns the token for which a node of the tree is the placeholder.
func (e expression) token(node ast.Node) (formulaToken, bool) {
	placeholder, ok := node.(*ast.IdentifierNode)
	if !ok {
		return formulaToken{}, false
	}
	i, err := strconv.Atoi(strings.TrimPrefix(placeholder.Value, "t"))
	return e.tokens[i], err == nil
}

// write returns the expression on one line. The operands that are given take the
// place of their names.
func (e expression) write(operands map[string]Quantity, comma bool) string {
	var b strings.Builder
	for i, t := range e.tokens {
		q, given := operands[t.text]
		followsValue := i > 0 && (e.tokens[i-1].kind != signToken || e.tokens[i-1].text == ")")
		switch {
		case e.isWholePower(i + 1): // the caret
		case e.isWholePower(i):
			b.WriteString(raiseDigits.Replace(t.text))
		case t.kind == nameToken && given:
			raised := i+1 < len(e.tokens) && e.tokens[i+1].text == "^"
			b.WriteString(q.asOperand(raised))
		case t.kind == piToken:
			b.WriteString("π")
		case t.kind == numberToken:
			b.WriteString(withDecimalMark(t.text, comma))
		case t.text == "," && comma:
			b.WriteString("; ")
		case t.text == ",":
			b.WriteString(", ")
		case t.text == "*":
			b.WriteString(" × ")
		case followsValue && strings.Contains("+-/", t.text):
			b.WriteString(" " + t.text + " ")
		default:
			b.WriteString(t.text)
		}
	}
	return b.String()
}

// isWholePower reports whether the token at i is an exponent that can be written
// as a superscript: one digit, in no tower of powers.
func (e expression) isWholePower(i int) bool {
	isCaret := func(i int) bool { return 0 <= i && i < len(e.tokens) && e.tokens[i].text == "^" }
	if !isCaret(i-1) || isCaret(i+1) || isCaret(i-3) {
		return false
	}
	return e.tokens[i].kind == numberToken && len(e.tokens[i].text) == 1
}

// asOperand writes q for a formula, in brackets where it could be misread.
func (q Quantity) asOperand(raised bool) string {
	text := q.text
	if !strings.ContainsAny(text, "0123456789") { // a number in words
		text = q.unit.after(q.number.RatString())
	}
	if strings.ContainsAny(text, "-/:×") || raised && q.unit.symbol != "" {
		return "(" + text + ")"
	}
	return text
}
