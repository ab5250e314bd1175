package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/toolname"
)

var (
	readMethods  = []string{http.MethodGet, http.MethodHead, http.MethodOptions, "QUERY"}
	writeMethods = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	placeholder  = regexp.MustCompile(`\{[^{}]+\}`)
)

// An operation is a method on a path, as the document describes it.
type operation struct {
	*object
	item         *object // the path's, with what its operations share
	id, name     string  // the document's and the tool's
	method, path string
	reads        bool
}

func (op *operation) route() string  { return op.method + " " + op.path }
func (op *operation) String() string { return op.id + " (" + op.route() + ")" }

// operations lists and names every operation, so that no name depends on which are chosen.
func (d *document) operations(prefix string) (ops []*operation, skipped []error) {
	paths, err := d.resolve(d.root.Get("paths"))
	if err != nil {
		return nil, []error{fmt.Errorf("paths: %w", err)}
	}
	var names []string
	skipped = overwritten(paths, "")
	for path, v := range paths.All() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item, err := d.resolve(v)
		if err != nil {
			skipped = append(skipped, fmt.Errorf("%s: %w", path, err))
		}
		skipped = append(skipped, overwritten(item, " "+path)...)
		for key, v := range item.All() {
			op := &operation{item: item, method: strings.ToUpper(key), path: path}
			op.reads = slices.Contains(readMethods, op.method)
			if op.method == http.MethodTrace {
				skipped = append(skipped, fmt.Errorf("%s: TRACE would show the credentials to the model", op.route()))
			}
			if !op.reads && !slices.Contains(writeMethods, op.method) {
				continue
			}
			if op.object, err = d.resolve(v); err != nil {
				skipped = append(skipped, fmt.Errorf("%s: %w", op.route(), err))
				continue
			}
			op.id = cmp.Or(strings.TrimSpace(op.Scalar("operationId")), deriveID(op.method, path))
			ops, names = append(ops, op), append(names, prefix+op.id)
		}
	}
	for i, name := range toolname.Map(names) {
		ops[i].name = name
	}
	return ops, skipped
}

// overwritten reports the paths or methods that were lost to a later one of the same name.
func overwritten(o *object, suffix string) (skipped []error) {
	for _, name := range o.Repeated() {
		skipped = append(skipped, fmt.Errorf("%s: the document has it twice, and only the last was read", name+suffix))
	}
	return skipped
}

// deriveID turns GET /pets/{id} into get_pets_by_id.
func deriveID(method, path string) string {
	path = strings.NewReplacer("{", "by_", "}", "", "/", "_").Replace(strings.Trim(path, "/"))
	return strings.ToLower(method) + "_" + cmp.Or(path, "root")
}

// choose applies the options that select operations.
func choose(all []*operation, opts *Options) ([]*operation, error) {
	if len(all) == 0 {
		return nil, nil
	}
	names := func(op *operation) []string { return []string{op.id, op.name, op.route()} }
	var faults []error
	match := func(kind string, patterns []string, labels func(*operation) []string) map[*operation]bool {
		matched := map[*operation]bool{}
		for _, pattern := range patterns {
			found := matching(all, pattern, labels)
			if len(found) == 0 {
				faults = append(faults, fmt.Errorf("the document has no %s %q%s", kind, pattern, suggest(all, pattern, labels)))
			}
			for _, op := range found {
				matched[op] = true
			}
		}
		return matched
	}
	for op := range match("operation", opts.Reads, names) {
		op.reads = true
	}
	method := func(op *operation) []string { return []string{op.method} }
	named := match("operation", opts.Include, names)
	tagged := match("tag", opts.Tags, func(op *operation) []string { return texts(op.object, "tags") })
	methods := match("method", opts.Methods, method)
	excluded := match("operation", opts.Exclude, names)

	// To leave out silently what was asked for by name would hide a mistake.
	onlyWrites := func(pattern string, labels func(*operation) []string) {
		found := matching(all, pattern, labels)
		if !opts.Write && len(found) > 0 && !slices.ContainsFunc(found, func(op *operation) bool { return op.reads }) {
			faults = append(faults, fmt.Errorf("%q can change data: allow writes, or list it under reads if it does not", pattern))
		}
	}
	for _, pattern := range opts.Include {
		onlyWrites(pattern, names)
	}
	for _, pattern := range opts.Methods {
		onlyWrites(pattern, method)
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}

	chosen := slices.DeleteFunc(slices.Clone(all), func(op *operation) bool {
		wanted := named[op] || tagged[op] || len(named)+len(tagged) == 0
		return !wanted || excluded[op] || len(methods) > 0 && !methods[op]
	})
	if len(chosen) == 0 {
		return nil, errors.New("the options together leave no operation")
	}
	if chosen = slices.DeleteFunc(chosen, func(op *operation) bool { return !op.reads && !opts.Write }); len(chosen) == 0 {
		return nil, errors.New("every chosen operation can change data: allow writes, or list under reads those that do not")
	}
	return chosen, nil
}

func matching(all []*operation, pattern string, labels func(*operation) []string) []*operation {
	matches := toolname.Pattern(pattern)
	return slices.DeleteFunc(slices.Clone(all), func(op *operation) bool { return !slices.ContainsFunc(labels(op), matches) })
}

func suggest(all []*operation, typed string, labels func(*operation) []string) string {
	known := &object{}
	for _, op := range all {
		for _, label := range labels(op) {
			known.Set(label, true)
		}
	}
	return toolname.Suggest(typed, known.Keys())
}

// describe returns the description of the operation's tool.
func (op *operation) describe() string {
	summary := strings.TrimSpace(cmp.Or(op.Scalar("summary"), op.item.Scalar("summary")))
	details := strings.TrimSpace(op.Scalar("description"))
	if strings.HasPrefix(details, summary) {
		summary = ""
	}
	var deprecated string
	if isTrue(op.object, "deprecated") {
		deprecated = "Deprecated."
	}
	return join("\n", deprecated, summary, clip(details, 4000), op.route())
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "") + " […]"
}
