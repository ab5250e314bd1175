package quantity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// The working that a reader is shown is one short line, and its formula gives the same result again.
func FuzzEvaluate(f *testing.F) {
	f.Add("5*a*b^4 / (384*a*b²)", "1.5 kN/m", "4 m")
	f.Add("ceil(max(a, b) / 7 ÷ a) + -2^-1", `5'-6 1/2"`, "815 mm")
	f.Add("sqrt(a**2 + b^2) × sin(atan(a/b)) * π", "1:12", "8.3%")
	f.Add("2^3^2 − round(1e2 * abs(a))^0.5", "0,9", "two exits")
	f.Fuzz(func(t *testing.T, expression, a, b string) {
		operands := map[string]quantity.Quantity{}
		for name, text := range map[string]string{"a": a, "b": b} {
			if q, err := quantity.Parse(text, 0); err == nil {
				operands[name] = q
			}
		}
		c, err := quantity.Evaluate(expression, operands)
		if err != nil {
			return
		}
		if strings.Contains(c.Working, "\n") || len(c.Result.String()) > 1000 {
			t.Fatalf("the working is %q", c.Working)
		}
		formula := c.Working[:strings.IndexAny(c.Working, "=≈")]
		formula = strings.NewReplacer(",", ".", ";", ",").Replace(strings.ReplaceAll(formula, ", ", "; ")) // as a decimal comma is shown
		again, err := quantity.Evaluate(formula, operands)
		if err != nil && (len(formula) > 250 || strings.ContainsAny(formula, "⁵⁶⁷⁸⁹")) {
			return // it is written for people, at greater length or with powers that cannot be typed
		}
		if err != nil || again.Result.String() != c.Result.String() {
			t.Fatalf("%s\nis read again as %s, %v", c.Working, again.Working, err)
		}
	})
}

// The time for a byte of a row should not grow with the row.
func BenchmarkLongRow(b *testing.B) {
	q := parse(b, "34 in", 0)
	for name, piece := range map[string]string{"cell": "(865 mm), or ", "cells": "a | 34 | ", "twins": "34 (865) | ", "words": "the max, "} {
		for _, n := range []int{200, 800} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				source := quantity.Source{Quotation: "34 in " + strings.Repeat(piece, n) + "| 34"}
				b.SetBytes(int64(len(source.Quotation)))
				for b.Loop() {
					_, _ = q.Find(source)
					source.Doubt(q)
				}
			})
		}
	}
}
