package letter

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A language spells a letter's fixed words.
type language struct {
	Tag   string
	words map[string]string // by their English
}

func languageOf(r *review.Review, d Details) language {
	if cmp.Or(d.Language, r.Language) == "fr" {
		return language{"fr", french}
	}
	return language{Tag: "en"}
}

// T translates some fixed words.
func (l language) T(english string) string { return cmp.Or(l.words[english], english) }

// Date spells the day on which t falls in its own time zone.
func (l language) Date(t time.Time) string {
	day := fmt.Sprint(t.Day())
	if l.Tag == "fr" && t.Day() == 1 {
		day = "1er"
	}
	return fmt.Sprintf("%s %s %d", day, l.T(t.Month().String()), t.Year())
}

const scriptedNotice = "Demonstration: the findings of this review come from a script."

func (l language) ScriptedNotice() string { return l.T(scriptedNotice) }

// placeWords matches the end of a place, after any file's name.
var placeWords = regexp.MustCompile(`(^|, )(page \d+|line \d+|paragraph \d+|table \d+, row \d+)$`)

// place translates a place such as "calcs.md, line 40".
func (l language) place(place string) string {
	return placeWords.ReplaceAllStringFunc(l.T(place), func(end string) string {
		words := strings.Split(end, " ")
		for i, word := range words {
			words[i] = l.T(word)
		}
		return strings.Join(words, " ")
	})
}

//nolint:misspell // These words are French.
var french = map[string]string{
	"Plan review comments": "Observations sur le dossier",
	"DRAFT":                "PROJET",
	"Not issued. Do not rely on this letter.": "Cette lettre n’a pas été émise et ne fait pas foi.",
	scriptedNotice:      "Démonstration\u00a0: les constats de cet examen proviennent d’un script.",
	codes.SummaryNotice: "Résumé, et non le texte officiel\u00a0: consultez le texte publié avant de vous y fier.",

	"Digest of the ADA Standards and 24 CFR 3280.305": "Abrégé des normes ADA et du 24 CFR 3280.305",

	"Date of issue":       "Date d’émission",
	"not yet issued":      "non émise",
	"Project":             "Opération",
	"Permit number":       "N° de permis",
	"Review":              "Étape",
	"Round %d":            "Examen n°\u00a0%d",
	"Round %d, letter %d": "Examen n°\u00a0%d, lettre %d",
	"Documents":           "Pièces examinées",
	"Checked against":     "Textes de référence",
	"Outcome":             "Conclusion",
	"Reference":           "Référence",

	"This letter replaces that of %s.":                       "La présente lettre remplace celle du %s.",
	"Revise and resubmit: 1 comment needs a response.":       "Dossier à corriger et à déposer de nouveau\u00a0: 1 observation appelle une réponse.",
	"Revise and resubmit: %d comments need a response.":      "Dossier à corriger et à déposer de nouveau\u00a0: %d observations appellent une réponse.",
	"Every comment is closed. No response is needed.":        "Toutes les observations sont levées. Aucune réponse n’est attendue.",
	"There are no comments. No response is needed.":          "Le dossier n’appelle aucune observation. Aucune réponse n’est attendue.",
	"This is a partial review: further comments may follow.": "Cet examen est partiel\u00a0: d’autres observations pourront suivre.",

	"Please answer each open comment by its number, and say where the documents have changed.": "Veuillez répondre à chaque observation en suspens en rappelant son numéro, et indiquer les passages modifiés.",
	"This review does not certify the design or the building.":                                 "Cet examen ne vaut certification ni de la conception ni de l’ouvrage.",

	"Comments":               "Observations",
	"Earlier comments":       "Observations précédentes",
	"New comments":           "Nouvelles observations",
	"None.":                  "Aucune.",
	"Annex: found to comply": "Annexe\u00a0: points jugés conformes",
	"Yours sincerely,":       "Veuillez agréer nos salutations distinguées.",
	"Signature":              "Signature",

	"General comment":            "Observation générale",
	"Conflict within the report": "Contradiction dans le dossier",
	"Conflict: %s":               "Contradiction\u00a0: %s",
	"Omission: %s":               "Omission\u00a0: %s",

	"complies":            "conforme",
	"does not comply":     "non conforme",
	"information missing": "information manquante",
	"major":               "majeure",
	"minor":               "mineure",
	"resolved":            "levée",
	"withdrawn":           "retirée",
	"still open":          "maintenue",
	"revised, still open": "maintenue après modification",

	"Your response": "Votre réponse",
	"Report":        "Dossier",
	"Now reads":     "Texte actuel",
	"Finding":       "Constat",
	"Code":          "Règle",
	"Code summary":  "Règle (résumé)",
	"Figures":       "Valeurs",
	"Units":         "Unités",
	"Check":         "Vérification",
	"Exception":     "Exception",
	"Note":          "Remarque",
	"Action":        "Suite à donner",

	"must be at least":  "doit être d’au moins",
	"must be at most":   "doit être d’au plus",
	"must be more than": "doit être de plus de",
	"must be less than": "doit être de moins de",
	"must be between":   "doit se situer entre",
	"all %d rows":       "les %d lignes",

	"first raised in round %d": "formulée lors de l’examen n°\u00a0%d",
	"the reviewer":             "le service instructeur",
	", under “%s”":             ", sous «\u00a0%s\u00a0»",
	", column “%s”":            ", colonne «\u00a0%s\u00a0»",
	"“%s”":                     "«\u00a0%s\u00a0»",
	": ":                       "\u00a0: ",
	" and ":                    " et ",
	" to ":                     " à ",

	"line": "ligne", "paragraph": "paragraphe", "table": "tableau", "row": "ligne",

	"January": "janvier", "February": "février", "March": "mars", "April": "avril", "May": "mai", "June": "juin",
	"July": "juillet", "August": "août", "September": "septembre", "October": "octobre", "November": "novembre", "December": "décembre",
}
