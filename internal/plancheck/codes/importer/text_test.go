package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/importer"
)

func parse(t *testing.T, name, text string) (codes.Document, importer.Report) {
	t.Helper()
	doc, report, err := importer.Parse(t.Context(), name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc, report
}

// checkOutline compares a document with want, which has a line for each
// provision: ">" for each level, number, {heading}, text and <advisories>.
func checkOutline(t *testing.T, doc codes.Document, want string) {
	t.Helper()
	var got []string
	for _, p := range doc.Provisions {
		line := fmt.Sprintf("%s {%s} %s", p.Number, p.Heading, p.Text)
		for _, a := range p.Advisories {
			line += fmt.Sprintf(" <%s: %s>", a.Title, a.Text)
		}
		got = append(got, strings.Repeat(">", p.Depth)+strings.Join(strings.Fields(line), " "))
	}
	if got, want := strings.Join(got, "\n"), strings.TrimSpace(want); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Every code in these tests is invented.
func TestText(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"bold numbers", `
## Chapter 4: Routes
### 405 Ramps
**405.1 General.** Ramps obey [405.2](#a) &amp; *nothing* else.

<a id="a"></a>**405.2 Slope**. At most 1:15, if < 5 m long.

**EXCEPTIONS:**

1. Loading docks.
2. Stages.

{% details Advisory 405.2 Slope. %}
Flatter is better.
{% enddetails %}
Measure along the middle.

<table><caption>Table 405.2</caption>
<tr><th rowspan="2">Old<td colspan="2">1:9<sup>1</sup></tr>
<tr><td>1:10<td>1:11</table>

405.2.1 Short Ramps. See 2*3*4, ~~2~~ 1<sup>1</sup>/<sub>2</sub> m.`, `
{Chapter 4: Routes}
>405 {Ramps}
>>405.1 {General} Ramps obey 405.2 & nothing else.
>>405.2 {Slope} At most 1:15, if < 5 m long. EXCEPTIONS: 1. Loading docks. 2. Stages. Measure along the middle. Table 405.2 | Old | 1:9¹ | 1:9¹ | | Old | 1:10 | 1:11 | <Advisory 405.2 Slope.: Flatter is better.>
>>>405.2.1 {Short Ramps} See 2*3*4, 1 1/2 m.`},

		{"headings", `
# House rules
## 1. Stairs
### 1.1 Risers
At most 7 in.
#### Exceptions
Attics.
#### Commentary
Lower is easier.

And safer.
### 1.2 Treads
Use | Depth
--- | ---
Home | 10 in
## 2. Doors
Doors open.
## Appendix A: Tests
### A.1 Method
Push.`, `
1 {Stairs}
>1.1 {Risers} At most 7 in. Exceptions Attics. <Commentary: Lower is easier. And safer.>
>1.2 {Treads} | Use | Depth | | Home | 10 in |
2 {Doors} Doors open.
Appendix A {Tests}
>A.1 {Method} Push.`},

		{"wrapped plain text", `
CONTENTS
1.1 Scope ........ 2
SECTION 1 LOADS
1.1 Scope

SECTION 1 LOADS
1.1 Scope. Floors shall meet Section
1.3. They shall also carry
2.5 kPa and then
4.5 MPa.
1.2 Keep exits clear.
Advisory 1.2 Exits. Check them daily.
Exception: while cleaning.
R301.2 Snow loads. Roofs shall carry snow:
1. Drifted snow
2. Sliding snow`, `
1 {LOADS}
>1.1 {Scope} Floors shall meet Section 1.3. They shall also carry 2.5 kPa and then 4.5 MPa.
>1.2 {} Keep exits clear. Exception: while cleaning. <Advisory 1.2 Exits: Check them daily.>
R301.2 {Snow loads} Roofs shall carry snow: 1. Drifted snow 2. Sliding snow`},

		{"one level", "1. Doors shall be red.\n2. Walls shall be blue.\n", "1 {} Doors shall be red.\n2 {} Walls shall be blue."},

		{"repeated number", "4.1 Old. It is 3 m.\n\n4.1 New. It is 4 m.", `
4.1 {Old} It is 3 m. <Note from the import: The source uses this number again: see 4.1 [2].>
4.1 [2] {New} It is 4 m.`},

		{"articles", `
Livre Ier : Règles.
Chapitre Ier : Hauteurs.
Section 1 : Plafonds.
Article R*11-2
Voir les articles R*11-3 et R*11-4.
1.1 Le sol compte.
Article R11-2-1
Section transversale libre.
Chapitre II : Portes.
Art. L. 12-1. - Les portes sont larges.
Article Annexe I à l'article R11-2
Article 1er.
Objet du contrat.`, `
{Livre Ier : Règles}
>{Chapitre Ier : Hauteurs}
>>{Section 1 : Plafonds}
>>>R*11-2 {} Voir les articles R*11-3 et R*11-4. 1.1 Le sol compte.
>>>R11-2-1 {} Section transversale libre.
>{Chapitre II : Portes}
>>L. 12-1 {} Les portes sont larges.
Annexe I à l'article R11-2 {} Article 1er. Objet du contrat.`},

		{"articles of an order", "## Article premier\nObjet.\n## Article 2\nSeuils.\n\nArticle CO 37 : Saillies\nAucune.", `
premier {} Objet.
2 {} Seuils.
CO 37 {Saillies} Aucune.`},

		{"paragraphs", `
§ 90.5 Design.
(g) *Loads*—(1) *Wind.* (i) Resist it.
(A) Ten.
(*1*) Deep.
(*i*) Deeper.
(*ii*) Deeper too.
(B) Twenty.
(ii) Twice.
(h) Roofs. (1) Shed water.
(i) Roman.
(A) One.
(B) Two.
(ii) Roman too.
(i) A letter.
(1) Its child.
(k) After a gap.
[1 FR 2, Jan. 3, 2030]`, `
90.5 {Design}
>90.5(g) {Loads}
>>90.5(g)(1) {Wind}
>>>90.5(g)(1)(i) {} Resist it.
>>>>90.5(g)(1)(i)(A) {} Ten.
>>>>>90.5(g)(1)(i)(A)(1) {} Deep.
>>>>>>90.5(g)(1)(i)(A)(1)(i) {} Deeper.
>>>>>>90.5(g)(1)(i)(A)(1)(ii) {} Deeper too.
>>>>90.5(g)(1)(i)(B) {} Twenty.
>>>90.5(g)(1)(ii) {} Twice.
>90.5(h) {Roofs}
>>90.5(h)(1) {} Shed water.
>>>90.5(h)(1)(i) {} Roman.
>>>>90.5(h)(1)(i)(A) {} One.
>>>>90.5(h)(1)(i)(B) {} Two.
>>>90.5(h)(1)(ii) {} Roman too.
>90.5(i) {} A letter.
>>90.5(i)(1) {} Its child.
>90.5(k) {} After a gap.`},

		{"definitions", "§ 90.2 Terms.\n*Home* means:\n(1) A hut;\n(2) A tent.\n*Wall* means:\n(1) Brick;\n(2) Stone;\n(3) Mud.", `
90.2 {Terms} Home means: (1) A hut; (2) A tent. Wall means: (1) Brick; (2) Stone; (3) Mud.`},

		{"markup", `
1.1 Gaps. See [the table][t] for a gap of

> 50 mm.

    **1.2 Indented.** It is *still **read***.

| Use | Gap |
|---|---|
| A \| B | 5 | more |
1.3 Next. It follows.

[t]: https://example.com/t`, `
1.1 {Gaps} See the table for a gap of > 50 mm.
1.2 {Indented} It is still read. | Use | Gap | | A ¦ B | 5 | more |
1.3 {Next} It follows.`},

		{"unclosed table", "1.1 One. It is.\n\n<table>\n\n1.2 Two. It is.", "1.1 {One} It is. <table>\n1.2 {Two} It is."},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", " \r\n")} {
				doc, _ := parse(t, "code.md", text)
				checkOutline(t, doc, c.want)
			}
		})
	}
}

func TestReport(t *testing.T) {
	doc, report := parse(t, "code.md", `---
title: "Shed Code"
edition: 2030
---
Foreword.

1.1 Size. Small.

Exception: barns.

![plan](plan.png)

| a | b |
|---|---|

Commentary: think.`)
	if doc.Title != "Shed Code" || doc.Edition != "2030" {
		t.Errorf("title %q, edition %q", doc.Title, doc.Edition)
	}
	want := `Read as Markdown or text: 2 sections (1 with exceptions), 1 table, 1 advisory note.
The sections hold 100% of the text that was not skipped.
Skipped: figures, which may hold limits that the text does not (1): line 11`
	if got := report.String(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestNoteWithNoMarkedEnd(t *testing.T) {
	doc, report := parse(t, "a.txt", `1.1 Doors. A door is 32 in wide.

Commentary: Wider is kinder.

Many people prefer 36 in.

A gate shall be as wide.

It opens outwards.

1.2 Ramps. A ramp is gentle.`)
	checkOutline(t, doc, `
1.1 {Doors} A door is 32 in wide. A gate shall be as wide. It opens outwards. <Commentary: Wider is kinder. Many people prefer 36 in.>
1.2 {Ramps} A ramp is gentle.`)
	if got := report.String(); !strings.Contains(got, "cannot be cited (1): line 5") || !strings.Contains(got, "give an order (1): line 7") {
		t.Error(got)
	}
}
