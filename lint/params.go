package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func (c *checker) param(t *tool, p *param) {
	unit, gap := t.missingUnit(p), t.gap(p)
	if unit != "" {
		gap = fmt.Sprintf("its unit, as in \"in %s\"", unit)
	}
	if gap != "" && !t.explains(p) {
		c.report(paramDescription, t, p.path, "the parameter has no description", "say what it means and "+gap)
	} else if unit != "" {
		c.report(paramUnit, t, p.path, "the quantity has no unit", fmt.Sprintf("give the unit in its name or description, as in \"in %s\"", unit))
	}
	switch {
	case anyType.MatchString(p.text), strings.EqualFold(p.name, "value"):
	case strings.Count(p.path, ".") > 2: // a large schema is cut short on purpose
	case !p.value.has("type", "enum", "const", "properties", "items", "$ref"):
		c.report(paramType, t, p.path, "the parameter has no type", `add a "type", or say in its description that it takes any value`)
	case p.value.is("array") && !p.value.has("items", "prefixItems"):
		c.report(paramType, t, p.path, "the list's items have no type", `add "items" with a "type"`)
	}
	if list := t.choices(p); list != nil {
		c.report(proseEnum, t, p.path, "the choices are only in prose, so nothing holds the model to them",
			fmt.Sprintf(`add "enum": ["%s"]`, strings.Join(list, `", "`)))
	}
}

var anyType = regexp.MustCompile(`(?i)\b(any|arbitrary) (\w+ )?(type|value|json)|\b(string|text|number)s?\b.*\bor\b.*\b(number|boolean|object|array|list)`)

// explains reports whether some text, or a keyword of the schema, says what p is for.
func (t *tool) explains(p *param) bool {
	switch {
	case p.text != "" && !placeholder.MatchString(p.text):
		return true
	case p.nests, p.value.has("enum", "const", "format", "examples"), p.items.has("enum", "format"), t.spellsOut(words(p.name)):
		return true
	case p.parent != nil:
		// A field of something that is described mostly speaks for itself.
		for up := p.parent; up != nil; up = up.parent {
			if up.text != "" {
				return true
			}
		}
	}
	// A name that is no plain word can only be in the text for its own sake.
	if len(words(p.name)) > 1 && strings.Contains(t.Description, p.name) {
		return true
	}
	return t.marked[strings.ToLower(p.name)] || t.discussed[strings.Join(words(p.name), " ")]
}

// spellsOut reports whether the description has the words of a longer name, as
// "Add bullet points" has for bullet_points, and "a container" for container_name.
func (t *tool) spellsOut(name []string) bool {
	return len(name) > 1 && !slices.ContainsFunc(name, func(word string) bool { return !t.words[word] && !filler[word] && word != "name" })
}

var (
	pictures = newSet("image picture photo chart graph map diagram canvas screen screenshot window viewport video thumbnail icon")

	// quantities gives a likely unit for each name that needs one.
	quantities = map[string]string{
		"timeout": "seconds", "duration": "seconds", "delay": "seconds", "interval": "seconds", "ttl": "seconds",
		"wait": "seconds", "latency": "milliseconds", "timestamp": "seconds since 1970", "retention": "days",
		"distance": "metres", "radius": "metres", "altitude": "metres", "elevation": "metres", "thickness": "millimetres",
		"width": "pixels", "height": "pixels", "weight": "kilograms", "mass": "kilograms", "area": "square metres",
		"speed": "km/h", "velocity": "m/s", "temperature": "degrees Celsius", "pressure": "kPa", "angle": "degrees",
		"price": "US dollars", "amount": "US cents", "cost": "US dollars", "budget": "US dollars",
	}
	units = newSet(`ns us ms millis s sec secs second millisecond microsecond nanosecond min mins minute h hr hour day week month year
		unix epoch px pixel pt point dp em emu mm cm m km meter metre millimeter millimetre centimeter centimetre kilometer kilometre
		inch ft foot feet yard mile acre hectare g kg gram kilogram lb lbs pound ounce oz ton tonne mph kph knot
		degree deg radian celsius fahrenheit kelvin pa kpa mpa bar psi psf byte kb mb gb character chars column row line cell block token
		percent percentage ratio fraction factor multiplier relative scale score unit currency dollar cent euro usd eur gbp yen
		sampling randomness creativity`)
	unitSigns = regexp.MustCompile(`[°%$€£¥]|\b[Ii]n [^\s.,]+|\b[Nn]umber of\b|\d ?(ms|s|m|px|kg)\b`)
)

// missingUnit returns a likely unit for a quantity that has none. Prose in another
// language may have one that is not known here, so it passes.
func (t *tool) missingUnit(p *param) string {
	name := words(p.name)
	if len(name) == 0 || !p.value.is("integer", "number") || p.value.has("enum") {
		return ""
	}
	kind := name[len(name)-1]
	unit := quantities[kind]
	if unit == "" || units.hasAny(name[1:]) || name[0] != "min" && units[name[0]] {
		return ""
	}
	if p.text != "" && !isEnglish(p.text) && (!t.english || strings.ContainsFunc(p.text, foreign)) || p.text == "" && !t.english && t.Description != "" {
		return ""
	}
	if units.hasAny(words(p.text)) || unitSigns.MatchString(p.text) || p.parent != nil && units.hasAny(words(p.parent.text)) {
		return ""
	}
	if t.marked[strings.ToLower(p.name)] && units.hasAny(words(t.Description)) { // as in "amount: dollars"
		return ""
	}
	if pictures.hasAny(words(p.path+" "+p.text)) && (unit == "pixels" || name[0] == "border") { // pixels go without saying
		return ""
	}
	if scales[kind] && formulas.hasAny(words(t.Name)) { // any unit gives the same answer
		return ""
	}
	for _, most := range p.value.all("maximum") {
		if n, ok := most.(float64); ok && n <= 2 { // a share or a factor
			return ""
		}
	}
	if statedUnit(t.Description) || slices.ContainsFunc(t.params, func(q *param) bool { return unitParams.hasAny(words(q.name)) }) {
		return ""
	}
	return unit
}

var (
	unitParams = newSet("unit currency")
	formulas   = newSet("calc calculate compute math geometry")
	scales     = newSet("radius width height area amount cost price")
)

// statedUnit finds a phrase such as "all lengths are in inches".
func statedUnit(description string) bool {
	list := words(description)
	for i, word := range list {
		if word == "in" && units.hasAny(list[i+1:min(i+4, len(list))]) {
			return true
		}
	}
	return false
}
