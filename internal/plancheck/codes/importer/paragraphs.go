package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// The Code of Federal Regulations numbers paragraphs (a)(1)(i)(A)(1)(i), and
// neither its XML nor its text says how deep one lies: "(i)" may follow "(h)"
// or start a list within it. Only the sequence tells.

type series int

const (
	letters series = iota
	digits
	romans
	capitals
)

// below gives the series that usually numbers the paragraphs within each.
var below = map[series]series{letters: digits, digits: romans, romans: capitals, capitals: digits}

const (
	maxLevels = 8
	lookahead = 6 // markers, enough to tell a letter from a numeral
)

// A level is the latest paragraph at one depth.
type level struct {
	series series
	value  int
}

// readings returns what a marker such as "i" can mean.
func readings(marker string) []level {
	if n, err := strconv.Atoi(marker); err == nil {
		return []level{{digits, n}}
	}
	var all []level
	if c := marker[0]; strings.Count(marker, marker[:1]) == len(marker) { // (z) is followed by (aa)
		if round := 26 * (len(marker) - 1); c >= 'a' {
			all = append(all, level{letters, round + int(c-'a') + 1})
		} else {
			all = append(all, level{capitals, round + int(c-'A') + 1})
		}
	}
	ones := strings.TrimLeft(marker, "x")
	if n := slices.Index([]string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}, ones); n >= 0 {
		all = append(all, level{romans, 10*(len(marker)-len(ones)) + n})
	}
	return all
}

// follow returns each way for marker to come straight after the open levels, likeliest first.
func follow(open []level, marker string) [][]level {
	var ways [][]level
	means := readings(marker)
	for d, l := range slices.Backward(open) {
		if next := (level{l.series, l.value + 1}); slices.Contains(means, next) {
			ways = append(ways, append(open[:d:d], next))
		}
	}
	for _, l := range means {
		unused := !slices.ContainsFunc(open, func(o level) bool { return o.series == l.series })
		if l.value == 1 && len(open) < maxLevels && (unused || len(open) > 3 && below[open[len(open)-1].series] == l.series) {
			ways = append(ways, append(slices.Clip(open), l))
		}
	}
	return ways
}

// best returns the way to follow open that best suits all of markers. Its
// score counts those that follow in turn, less for an unusual series.
func best(open []level, markers []string) (way []level, score int) {
	if len(markers) == 0 {
		return nil, 0
	}
	for _, w := range follow(open, markers[0]) {
		_, n := best(w, markers[1:])
		if n++; len(w) == 1 || below[w[len(w)-2].series] == w[len(w)-1].series {
			n++
		}
		if n > score {
			way, score = w, n
		}
	}
	return way, score
}

// skipAhead places a marker that comes after a gap, as reserved or removed paragraphs leave.
func skipAhead(open []level, marker string) []level {
	means := readings(marker)
	if len(open) == 0 && len(means) > 0 {
		return means[:1]
	}
	const widestGap = 8
	var way []level
	gap := widestGap
	for d, l := range slices.Backward(open) {
		for _, m := range means {
			if m.series == l.series && m.value > l.value && m.value-l.value < gap {
				way, gap = append(open[:d:d], m), m.value-l.value
			}
		}
	}
	return way
}

// depths returns the depth of each marker, from 1, or 0 if it cannot be cited.
func depths(markers []string) []int {
	depth := make([]int, len(markers))
	var open []level
	limit := maxLevels // deeper than this, numbering has started again, as it does under each term in a list of definitions
	for i, marker := range markers {
		way, _ := best(open, markers[i:min(len(markers), i+lookahead)])
		if way == nil {
			way = skipAhead(open, marker)
		}
		if way == nil {
			means := readings(marker)
			d := slices.IndexFunc(open, func(l level) bool { return slices.Contains(means, level{l.series, 1}) })
			if d < 0 {
				continue
			}
			for j := i - 1; d < limit && j >= 0 && (depth[j] > d || depth[j] == 0); j-- {
				depth[j] = 0
			}
			open, limit = append(open[:d:d], level{open[d].series, 1}), min(limit, d)
			continue
		}
		if open = way; len(open) <= limit {
			depth[i], limit = len(open), maxLevels
		}
	}
	return depth
}

var (
	marker = regexp.MustCompile(`^(\x02?)\(\x02?([a-z]{1,6}|[A-Z]{1,2}|\d{1,3})\x03?\)(\x03?)\s*`)
	// A first paragraph may run in after its parent's heading.
	runIn      = regexp.MustCompile(`^\x02?\(\x02?[a1iA]\x03?\)`)
	plainRunIn = regexp.MustCompile(`^([^.]{1,120}?)(?:\.\s+|—)(\([a1iA]\))`)
)

// A piece is a block, or the part of one, that may be a numbered paragraph.
type piece struct {
	marker, heading string
	block
}

// split cuts a block such as "(c) Loads—(1) Wind. (i) Zone I. Text" at each marker.
func split(b block) []piece {
	var pieces []piece
	for b.kind.flows() {
		m := marker.FindStringSubmatch(b.text)
		if m == nil || len(pieces) == maxLevels {
			break
		}
		p := piece{marker: m[2], block: b}
		rest := b.text[len(m[0]):]
		if m[1] != "" && m[3] == "" {
			rest = emphasisOn + rest
		}
		if inner, ok := strings.CutPrefix(rest, emphasisOn); ok {
			title, after, _ := strings.Cut(inner, emphasisOff)
			if strings.Count(title, "(") > strings.Count(title, ")") && strings.HasPrefix(after, ")") {
				title, after = title+")", after[1:]
			}
			// Without a stop after it, it is a defined term: the sentence's subject.
			trimmed := strings.TrimLeft(after, ".:—– ")
			if strings.TrimRight(title, ".:—– ") != strings.TrimSpace(title) || trimmed != strings.TrimSpace(after) || trimmed == "" || runIn.MatchString(trimmed) {
				p.heading, rest = strings.TrimRight(plain(title), ".:—– "), trimmed
			}
		} else if m := plainRunIn.FindStringSubmatchIndex(rest); m != nil && isTitle(rest[:m[3]]) {
			p.heading, rest = rest[:m[3]], rest[m[4]:]
		} else if title, after := splitHeading(rest); after != "" {
			p.heading, rest = title, after
		}
		if !runIn.MatchString(rest) {
			p.text = rest
			return append(pieces, p)
		}
		p.text, b.text = "", rest
		pieces = append(pieces, p)
	}
	return append(pieces, piece{block: b})
}

// paragraphs returns a section, and each of its paragraphs as a subsection.
func paragraphs(n *node, r *Report) []codes.Provision {
	var pieces []piece
	var markers []string
	for _, b := range n.body {
		for _, p := range split(b) {
			if pieces = append(pieces, p); p.marker != "" {
				markers = append(markers, p.marker)
			}
		}
	}
	depth := depths(markers)
	var all []codes.Provision
	path := []string{n.number}
	title, body, warned := n.heading, []block(nil), false
	flush := func() { all = append(all, provision(n.depth+len(path)-1, strings.Join(path, ""), title, body)) }
	for _, p := range pieces {
		if p.marker != "" {
			d := depth[0]
			if depth = depth[1:]; d > 0 && d <= len(path) {
				flush()
				path, title, body = append(path[:d], "("+p.marker+")"), p.heading, nil
			} else {
				if p.heading != "" {
					p.text = p.heading + ". " + p.text
				}
				p.text = "(" + p.marker + ") " + p.text
				if !warned {
					r.warn("sections with paragraphs out of sequence, kept in the text of the one above", n.number)
				}
				warned = true
			}
		}
		body = append(body, p.block)
	}
	flush()
	return all
}
