package quantity

import (
	"regexp"
	"slices"
	"strings"
)

// A name is what a source calls a bare figure, which tells what notes are about it.
type name struct {
	own    []word // its column's heading and its row's label, or else its sentence
	around []word // the heading of the table's first column, and the titles above it
}

// wordsOf divides text into words, and leaves its figures out.
func wordsOf(text string) []word {
	p := passage{text: tidy(text)}
	folded := lower(p.text)
	p.addWords(lexiconFor(folded), folded, 0, len(folded))
	for i, w := range p.words {
		if w.isMeasure() {
			p.words[i].class = noun // "spans" and "slopes" are verbs too
		}
	}
	return slices.DeleteFunc(p.words, func(w word) bool { return strings.Trim(w.text, "0123456789") == "" && !w.is(stop) })
}

// countHeading matches a heading such as "No. of risers", "Qty" or "Exits required".
var countHeading = regexp.MustCompile(`#|\bn°|\b(?:no|nos|nr|nbr?|nbre|number|nombre|numéro|count|qty|qté|quantity|quantité|effectif|occupant load)(?:$|\PL)|` +
	`^(?:total |accessible |van |parking )*(?:risers|treads|steps|exits|leaves|spaces|stalls|seats|occupants|persons|people|storeys|stories|floors|rooms|beds|units|` +
	`marches|sorties|vantaux|places|personnes|étages|niveaux|logements)(?: (?:provided|required|per .*|par .*))?$`)

// names returns a name for each place where the source has q's figure, except
// in a column that counts things or numbers them.
func (s Source) names(q Quantity) []name {
	var around []word
	for _, note := range s.Notes {
		if isTitle(note) {
			around = append(around, wordsOf(note)...)
		}
	}
	if s.Rows == "" {
		return []name{{wordsOf(s.surroundings()), around}}
	}
	var all []name
	header := s.header()
	around = append(around, wordsOf(header[0])...)
	for row, i := range s.cellsWith(q) {
		above := lower(tidy(heading(header, row, i)))
		own := wordsOf(above + " " + row[i])
		isMeasure := slices.ContainsFunc(own, word.isMeasure)
		numbersRows := i == 0 && len(row) > 1 || endsInLabel(above+" ")
		if countHeading.MatchString(above) || numbersRows && !isMeasure {
			continue
		}
		labels := wordsOf(strings.Join(row[:i], " "))
		if !isMeasure {
			own = append(own, labels...)
		}
		if all = append(all, name{own, slices.Concat(around, labels)}); len(all) == mostMentions {
			break
		}
	}
	return all
}

// isTitle reports whether a note may name the table. One that declares a unit is no evidence for itself.
func isTitle(note string) bool {
	const longest = 80
	return len(note) <= longest && !strings.HasSuffix(strings.TrimSpace(note), ".") && !DeclaresUnit(note)
}

func (w word) isMeasure() bool { return measureOf[w.text] != noMeasure }

func (n name) hasMeasure() bool { return slices.ContainsFunc(n.own, word.isMeasure) }

// admits reports whether a figure of this name can be in the unit. A width
// cannot be in square feet, but a name with no known measure can be in anything.
func (n name) admits(u unit) bool {
	fits := func(w word) bool { return measureOf[w.text] == u.measure() }
	return slices.ContainsFunc(n.own, fits) || !n.hasMeasure()
}

func (u unit) measure() measure {
	switch u.dimension {
	case length:
		return lengths
	case area:
		return areas
	case ratio, angle:
		return slopes
	}
	return otherMeasures
}

// A subject is the words that say which figures a note is about, such as "ceiling" and
// "heights". It has none if the note is about all of them.
type subject []word

// closeness returns how many words of the subject the name has, or -1 if it lacks any.
func (s subject) closeness(n name) int {
	for _, w := range s {
		isOwn := slices.ContainsFunc(n.own, w.isFormOf)
		if !isOwn && (w.isMeasure() || !slices.ContainsFunc(n.around, w.isFormOf)) {
			return -1
		}
	}
	return len(s)
}

func (w word) isFormOf(other word) bool {
	return strings.TrimRight(w.text, "sx") == strings.TrimRight(other.text, "sx")
}

var (
	// anyFigure matches the words that stand for figures of every name.
	anyFigure = regexp.MustCompile(`^(?:other|autre|dimension|dim|size|measurement|measure|figure|value|unit|cote|mesure|valeur|unité)s?$`)
	wholeList = regexp.MustCompile(`^(?:table|schedule|tableau|nomenclature)s?$`)
	// pastParticiple matches "stated" and "exprimées", which end a subject as a verb does.
	pastParticiple = regexp.MustCompile(`\pL{3}(?:ed|ée?s)$`)
)

// subjectsOf reads the words that lead up to a unit. "Widths and heights are in" has two
// subjects, and "and in" has none. It reports false if the words deny the unit.
func subjectsOf(lead string) (subjects []subject, ok bool) {
	words, inBrackets := wordsOf(lead), false
	last := len(words) - 1
	for ; last >= 0 && !words[last].is(unknown, noun, stop) && !anyFigure.MatchString(words[last].text); last-- {
		if words[last].is(negation, particle, nothing) {
			return nil, false
		}
		inBrackets = inBrackets || words[last].text == "(" || words[last].text == "["
	}
	// Go back through the list of phrases that the unit's sentence ends with.
	end := last + 1
	for i := last; i >= -1; i-- {
		if i >= 0 && !words[i].is(stop, colon, pause, conjunction, contrast) {
			continue
		}
		phrase := words[i+1 : end]
		if len(subjects) == 0 && slices.ContainsFunc(phrase, func(w word) bool { return w.is(negation, particle) }) {
			return nil, false
		}
		if s, found := subjectOf(phrase, inBrackets); found {
			subjects = append(subjects, s)
		}
		if i < 0 || words[i].is(stop, colon) || words[i].text == "(" {
			break
		}
		end, inBrackets = i, false
	}
	return subjects, true
}

var excepting = regexp.MustCompile(`^,? \(?(?:except|sauf) ([^.;]{1,200})`)

// exceptionsIn returns the subjects that the words after a unit leave out: "except sill heights".
func exceptionsIn(rest string) []subject {
	m := excepting.FindStringSubmatch(rest)
	if m == nil {
		return nil
	}
	subjects, _ := subjectsOf(m[1])
	return subjects
}

// subjectOf returns the subject that a phrase starts with, if it starts with one.
// Of a caption, such as "Door schedule", only the measures count.
func subjectOf(phrase []word, isCaption bool) (s subject, found bool) {
	for _, w := range phrase {
		switch {
		case anyFigure.MatchString(w.text):
			found = true
		case wholeList.MatchString(w.text):
			found, isCaption = true, true
		case !found && w.is(hedge, verb), found && (w.is(verb, infinitive, adjunct, hedge) || pastParticiple.MatchString(w.text)):
			return s.ofCaption(isCaption), found
		case w.is(unknown, noun):
			s, found = append(s, w), true
		}
	}
	return s.ofCaption(isCaption), found
}

func (s subject) ofCaption(isCaption bool) subject {
	return slices.DeleteFunc(s, func(w word) bool { return isCaption && !w.isMeasure() })
}
