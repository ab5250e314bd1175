package quantity

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// A Calculation is an expression worked out.
type Calculation struct {
	// Result prints rounded, but [Check] compares its whole value.
	Result Quantity
	// Working is one line with no words to translate:
	// "rise / run = 18 in / 200 in = 0.09".
	Working string
}

// Evaluate works out an expression such as "5*w*L^4 / (384*E*I)", converting units
// and checking dimensions as it goes.
//
// An expression has names, plain numbers, + - * / ^, brackets, pi, and the functions
// ceil, floor, round, abs, min, max, sqrt, sin, cos, tan and atan. Counts, slopes,
// percentages and limits such as L/240 take part as plain numbers. The arithmetic is
// exact, except for pi and for roots and angles that no fraction equals.
func Evaluate(expression string, operands map[string]Quantity) (Calculation, error) {
	e, err := parseExpression(expression)
	if err != nil {
		return Calculation{}, err
	}
	var used []Quantity
	for _, name := range e.names() {
		if operands[name].number == nil {
			return Calculation{}, fmt.Errorf("the expression uses %s, which is not among the operands: give it, or correct the name", name)
		}
		if operands[name].unit.isUnknown() {
			return Calculation{}, fmt.Errorf("the unit of %s (%s) is not one that is calculated with: if it is a count, give the plain number", name, operands[name])
		}
		used = append(used, operands[name])
	}
	a, err := e.evaluate(e.root, operands)
	if err != nil {
		return Calculation{}, err
	}
	result := a.quantity(used)

	working := e.write(nil, result.comma)
	if len(used) > 0 {
		working += equalSign(slices.ContainsFunc(used, Quantity.isRounded)) + e.write(operands, result.comma)
	}
	working += equalSign(result.isRounded()) + result.text
	return Calculation{Result: result, Working: working}, nil
}

func (e expression) evaluate(node ast.Node, operands map[string]Quantity) (amount, error) {
	var operator string
	var children []ast.Node
	switch n := node.(type) {
	case *ast.IdentifierNode:
		t, _ := e.token(n)
		a := leaf(t, operands)
		return a, a.checkSize()
	case *ast.UnaryNode:
		a, err := e.evaluate(n.Node, operands)
		if err == nil && n.Operator == "-" {
			a.value, a.label = new(big.Rat).Neg(a.value), "-"+a.label
		}
		return a, err
	case *ast.BinaryNode:
		operator, children = n.Operator, []ast.Node{n.Left, n.Right}
	case *ast.CallNode:
		t, _ := e.token(n.Callee)
		operator, children = t.text, n.Arguments
	}
	if len(children) == 0 {
		return amount{}, errors.New("the expression has brackets with nothing to work on")
	}
	var args []amount
	var labels []string
	for _, child := range children {
		a, err := e.evaluate(child, operands)
		if err != nil {
			return amount{}, err
		}
		args, labels = append(args, a), append(labels, a.label)
	}
	a, err := apply(operator, args)
	if err != nil {
		return amount{}, err
	}
	if _, ok := functionByName[operator]; ok {
		a.label = operator + "(" + strings.Join(labels, ", ") + ")"
	} else {
		a.label = "(" + strings.Join(labels, " "+operator+" ") + ")"
	}
	return a, a.checkSize()
}

func leaf(t formulaToken, operands map[string]Quantity) amount {
	switch t.kind {
	case numberToken:
		return amount{value: rat(t.text), label: t.text}
	case piToken:
		return amount{value: new(big.Rat).SetFloat64(math.Pi), label: t.text, inexact: true, withPi: true}
	}
	q := operands[t.text]
	a := amount{value: q.value(), dimension: q.unit.dimension, label: t.text, inexact: q.inexact, percentage: q.unit.symbol == percent.symbol}
	if a.counted || a.dimension == number || a.dimension == deflection {
		a.dimension = ratio
	}
	return a
}

func apply(operator string, args []amount) (amount, error) {
	several, isFunction := functionByName[operator]
	switch {
	case several && len(args) < 2:
		return amount{}, fmt.Errorf("%s takes two arguments or more", operator)
	case isFunction && !several && len(args) > 1:
		return amount{}, fmt.Errorf("%s takes one argument", operator)
	}
	a := args[0]
	switch operator {
	case "+", "-":
		return a.add(operator, args[1])
	case "*", "/":
		return a.multiply(operator, args[1])
	case "^":
		return a.raise(args[1])
	case "sqrt":
		return a.raise(amount{value: big.NewRat(1, 2)})
	case "abs":
		a.value = new(big.Rat).Abs(a.value)
		return a, nil
	case "min", "max":
		return leastOrMost(operator, args)
	case "ceil", "floor", "round":
		return a.whole(operator)
	case "atan":
		return a.atan()
	default:
		return a.trigonometric(operator)
	}
}
