package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tenon/tenon/internal/toolname"
)

var (
	readMethods = []string{http.MethodGet, http.MethodHead, http.MethodOptions, "QUERY", "PROPFIND", "REPORT", "SEARCH"}

	// These methods have a key of their own in a path item.
	itemMethods = []string{"get", "head", "options", "query", "post", "put", "patch", "delete", "trace"}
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
	// Azure's documents have a second list, for operations that only their query tells apart.
	for _, section := range []string{"paths", "x-ms-paths"} {
		paths, err := d.resolve(d.root.Get(section))
		if err != nil {
			return nil, []error{fmt.Errorf("%s: %w", section, err)}
		}
		skipped = append(skipped, overwritten(paths, "")...)
		for path, v := range paths.All() {
			if section != "paths" {
				path = strings.Replace(path, "?", "#", 1) // the parameters declare that query again
			}
			if !strings.HasPrefix(path, "x-") {
				found, faults := d.operationsAt(path, as[*object](v))
				ops, skipped = append(ops, found...), append(skipped, faults...)
			}
		}
	}
	var names []string
	for _, op := range ops {
		names = append(names, prefix+op.id)
	}
	for i, name := range toolname.Map(names) {
		ops[i].name = name
	}
	return ops, skipped
}

func (d *document) operationsAt(path string, written *object) (ops []*operation, skipped []error) {
	item, err := d.resolve(written)
	if err != nil {
		skipped = append(skipped, fmt.Errorf("%s: %w", path, err))
	}
	skipped = append(skipped, overwritten(item, " "+path)...)
	for key, v := range written.Without("$ref").All() {
		if item != written { // what stands beside a $ref adds to its target
			item = with(item, key, v)
		}
	}
	add := func(method string, v any) {
		op := &operation{item: item, method: method, path: path, reads: slices.Contains(readMethods, method)}
		op.object, err = d.resolve(v)
		if err = cmp.Or(checkMethod(method), err); err != nil {
			skipped = append(skipped, fmt.Errorf("%s: %w", op.route(), err))
			return
		}
		op.id = cmp.Or(strings.TrimSpace(op.Scalar("operationId")), deriveID(method, path))
		ops = append(ops, op)
	}
	for key, v := range item.All() {
		if containsFold(itemMethods, key) {
			add(strings.ToUpper(key), v)
		}
	}
	for method, v := range item.Child("additionalOperations").All() {
		add(method, v)
	}
	return ops, skipped
}

func checkMethod(method string) error {
	switch {
	case containsFold([]string{http.MethodTrace, "TRACK"}, method):
		return fmt.Errorf("%s would show the credentials to the model", method)
	case strings.EqualFold(method, http.MethodConnect):
		return errors.New("CONNECT opens a tunnel, which a tool cannot use")
	case !httpguts.ValidHeaderFieldName(method): // both are tokens
		return errors.New("that is not an HTTP method")
	}
	return nil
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
func (e *endpoint) describe(op *operation) string {
	summary := strings.TrimSpace(cmp.Or(op.Scalar("summary"), op.item.Scalar("summary")))
	details := e.clipped(cmp.Or(op.Scalar("description"), op.item.Scalar("description")), maxDescription)
	if strings.HasPrefix(details, summary) {
		summary = ""
	}
	var deprecated string
	if isTrue(op.object, "deprecated") {
		deprecated = "Deprecated."
	}
	return join("\n", deprecated, summary, details, op.route())
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

// cutMark stands where text or a part of a schema was left out.
const cutMark = "[…]"

func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "") + " " + cutMark
}
