package main

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/lint"
)

// sarif returns the report as a SARIF 2.1.0 log.
func (r *lintReport) sarif() any {
	type object = map[string]any
	rules, results := []object{}, []object{}
	for _, rule := range lint.Rules() {
		rules = append(rules, object{
			"id":                   rule.ID,
			"shortDescription":     object{"text": rule.Summary},
			"defaultConfiguration": object{"level": rule.Severity},
		})
	}
	for _, f := range r.Findings {
		uri := url.URL{Path: filepath.ToSlash(filepath.Clean(f.File))}
		if filepath.IsAbs(f.File) {
			uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
		}
		location := object{"physicalLocation": object{
			"artifactLocation": object{"uri": uri.String()},
			"region":           object{"startLine": f.Line},
		}}
		text := f.Message + ". Fix: " + f.Fix + "."
		if place := f.Place(); place != "" {
			location["logicalLocations"] = []object{{"fullyQualifiedName": place}}
			text = place + ": " + text
		}
		results = append(results, object{
			"ruleId":    f.Rule,
			"level":     f.Severity,
			"message":   object{"text": sarifText.Replace(text)},
			"locations": []object{location},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": object{"name": "tenon lint", "rules": rules}}, "results": results}},
	}
}

// sarifText keeps a viewer from reading a link in a message.
var sarifText = strings.NewReplacer("](", `\](`)
