package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	placeholder = regexp.MustCompile(`^[[:punct:] ]*(?i:todo|tbd|fixme|n/?a|none|null|(no )?description)[[:punct:] ]*$|^(TODO|FIXME)\b`)

	// detail marks a second sentence, a list or an aside, in any language.
	detail = regexp.MustCompile(`[.!?;]\s+\S|[。；].|\n|[:：(（、]|[,，].*[,，]| [-–—] `)

	// cues start a statement of what comes back, or of when to call.
	cues = newSet(`return returned returning output yield respond response result reply give include including
		containing such like as when whenever if whether before after first only instead unless use useful ideal best so`)

	// To name what is fetched can be enough. These leave open what comes back.
	surveys = newSet("list search find query check compare analyze analyse")
	vague   = newSet("details information info data metrics stuff things")
)

// description reports at most one fault, since the cure for each is to write more.
func (c *checker) description(t *tool) {
	advice := "what it returns (which fields, in what units, how many) and when to use it"
	if slices.Contains(gist(t.Name), "update") {
		advice = "what it can change, whether what is left out is kept or cleared, and what it returns"
	}
	text := words(t.Description)
	name := setOf(gist(t.Name))
	name[strings.Join(words(t.Name), "")] = true
	news := 0
	for _, word := range gist(t.Description) {
		if !name[word] && word != "get" {
			news++
		}
	}
	switch {
	case len(text) == 0 || placeholder.MatchString(t.Description):
		c.report(noDescription, t, "", "the tool has no description", "say what it does, "+advice)
	case t.addsOrRemoves(text), t.speaksForItself():
	case news == 0:
		c.report(repeatsName, t, "", fmt.Sprintf("the description %.80q adds nothing to the name", t.Description), "say "+advice)
	case detail.MatchString(t.Description), t.fetchesRecords(text):
	case t.english && !cues.hasAny(text) && t.thin(text, news), !t.english && len(text) <= 3:
		c.report(thinDescription, t, "", "the description says neither what the tool returns nor when to use it", "add a sentence on "+advice)
	}
}

var (
	addVerbs    = newSet("create add delete remove")
	fetchVerbs  = newSet("get fetch retrieve read show")
	identifiers = newSet("id uid uuid guid identifier slug sha hash key code no number name")
)

// addsOrRemoves reports whether the text and the name agree that t makes or deletes
// something. No choice then hangs on the result, and the parameters say the rest.
func (t *tool) addsOrRemoves(text []string) bool {
	return len(text) > 1 && addVerbs[text[0]] && addVerbs.hasAny(words(t.Name)) && !vague.hasAny(text) && len(t.params) > 0
}

// speaksForItself reports whether the name says what t works on and each parameter is described,
// which leaves a description little to add.
func (t *tool) speaksForItself() bool {
	isBare := func(p *param) bool { return p.parent == nil && p.text == "" }
	return len(gist(t.Name)) > 2 && len(t.params) > 0 && !slices.ContainsFunc(t.params, isBare)
}

// fetchesRecords reports whether t lists or searches things of one kind, or gets one by its identifier.
// What comes back is then those things.
func (t *tool) fetchesRecords(text []string) bool {
	if text[0] == "list" || slices.Contains(words(t.Name), "list") || text[0] == "search" && len(t.params) > 0 {
		return true
	}
	identifies := func(p *param) bool { return p.required && identifiers.hasAny(words(p.name)) }
	return fetchVerbs[text[0]] && slices.ContainsFunc(t.params, identifies)
}

// thin judges one plain sentence. A command needs fewer words than a question,
// whose whole point is the result.
func (t *tool) thin(text []string, news int) bool {
	switch {
	case surveys[text[0]], vague.hasAny(text):
		return news <= 4
	case t.ReadOnly, readVerbs[text[0]]:
		return len(gist(t.Description)) <= 3
	}
	return news <= 2 && len(text) <= 4
}

// likeness groups tools by what they say, so its work is linear in their number.
func (c *checker) likeness() {
	byText, byName := map[string]*tool{}, map[string]*tool{}
	for _, t := range c.tools {
		text, name := strings.Join(gist(t.Description), " "), strings.Join(slices.Sorted(slices.Values(gist(t.Name))), " ")
		twin, namesake := byText[text], byName[name]
		switch {
		case namesake != nil && plurals(t.Name) != plurals(namesake.Name): // one, and many
		case namesake != nil && opposed(t.Name, namesake.Name):
		case text != "" && twin != nil && twin.Name != t.Name:
			c.alike(t, twin, "its description says the same as that of %s")
		case name != "" && namesake != nil && namesake.Name != t.Name && confusable(t, namesake):
			c.alike(t, namesake, "its name and description are much like those of %s")
		}
		byText[text], byName[name] = cmp.Or(twin, t), cmp.Or(namesake, t)
	}
}

func (c *checker) alike(t, other *tool, format string) {
	c.report(similarTools, t, "", fmt.Sprintf(format, other.Name),
		fmt.Sprintf("say how they differ, as in \"For ..., use %s instead\", or merge them", other.Name))
}

var pluralEnding = regexp.MustCompile(`s([^a-z]|$)`)

func plurals(name string) int { return len(pluralEnding.FindAllString(name, -1)) }

// opposed reports whether two names differ in direction, as copy_to_disk and copy_from_disk do,
// or tags_for_task and tasks_for_tag.
func opposed(a, b string) bool {
	x, y := setOf(words(a)), setOf(words(b))
	isConverse := x["for"] && y["for"] && !slices.Equal(gist(a), gist(b))
	return isConverse || x["to"] != y["to"] && x["from"] != y["from"]
}

// confusable judges two tools whose names have the same words.
func confusable(a, b *tool) bool {
	converse := !slices.Equal(gist(a.Name), gist(b.Name)) && slices.Contains(words(a.Name), "to") // csv_to_json, json_to_csv
	if converse || strings.Contains(a.Description, b.Name) || strings.Contains(b.Description, a.Name) {
		return false
	}
	x, y := setOf(gist(a.Description)), setOf(gist(b.Description))
	shared := 0
	for word := range x {
		if y[word] {
			shared++
		}
	}
	// Each must have something of its own to be chosen by.
	return min(len(x), len(y))-shared <= shared/4
}

func (c *checker) cost() {
	most, total := cmp.Or(c.ToolTokens, 1000), 0
	var largest *tool
	for _, t := range c.tools {
		if t.Deferred {
			continue
		}
		if total += t.tokens(); largest == nil || t.tokens() > largest.tokens() {
			largest = t
		}
		if t.tokens() > most {
			c.report(toolTokens, t, "", fmt.Sprintf("the definition adds about %d tokens to every request, and the budget is %d", t.tokens(), most),
				fmt.Sprintf("shorten the description (%d) or the schema (%d), or defer the tool", len(t.Description)/4, t.tokens()-len(t.Description)/4))
		}
	}
	if most := cmp.Or(c.TotalTokens, 10_000); total > most {
		c.report(totalTokens, nil, "", fmt.Sprintf("the definitions add about %d tokens to every request, and the budget is %d", total, most),
			fmt.Sprintf("offer fewer tools, or defer those that are seldom used; the largest is %s (%d)", largest.Name, largest.tokens()))
	}
}
