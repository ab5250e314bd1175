package quantity

import "strings"

// A class is the part that a word plays beside a figure.
type class int

const (
	unknown      class = iota
	numeral            // a figure
	stop               // ends a sentence or a cell
	pause              // a comma or a bracket
	colon              // ends a label
	conjunction        // and
	contrast           // but
	times              // joins two sizes: 36 x 80 in
	definite           // the
	indefinite         // a
	genitive           // of
	locative           // at: plain after any name
	link               // to: plain only after a known word
	adjunct            // in: may follow a figure, but gives none
	verb               // gives a figure as it is
	infinitive         // does so only after another verb
	noun               // a measure, or what is measured
	limiter            // only: a filler, unless it limits where the statement holds
	filler             // changes nothing
	negation           // not
	particle           // the French ne, which negates once, with or without pas
	subordinator       // that; the French que also cancels ne
	nothing            // no, none
	hedge              // makes the statement something other than a fact
	comparison         // less than
	position           // under: a comparison before a figure, and a preposition after it
	extreme            // minimum: may name the figure from a distance
	suffix             // or less
)

// A sense is what a word or phrase means.
type sense struct {
	class class
	bound Bound
}

// A vocabulary is all that the program knows of a language, for reports and codes
// alike. It lists what can be read, not what cannot: a word that is missing
// from it leads to a doubt. Commas separate phrases, and "door/s" is door and doors.
type vocabulary map[sense]string

var english = vocabulary{
	{comparison, Under}: "less than,fewer than,lower than,narrower than,shorter than,smaller than,thinner than,flatter than",
	{comparison, Over}:  "more than,greater than,higher than,wider than,longer than,larger than,thicker than,steeper than,exceed/s/ing,in excess of",
	{comparison, UpTo}:  "at most,up to,less than or equal to,equal to or less than",
	{comparison, From}:  "at least,greater than or equal to,equal to or greater than",
	{comparison, About}: "about,around,approx/imately,roughly,almost,nearly",
	{position, Under}:   "under,below",
	{position, Over}:    "over,above",
	{extreme, UpTo}:     "max/imum",
	{extreme, From}:     "min/imum",
	{suffix, UpTo}:      "or less,or fewer,or lower,or flatter",
	{suffix, From}:      "or more,or greater,or higher,or wider",

	{class: conjunction}:  "and,which,while,so,because",
	{class: contrast}:     "but,or,although,though,yet,except",
	{class: times}:        "by",
	{class: definite}:     "the,its,their,this,these,each,every,all,both",
	{class: indefinite}:   "a,an",
	{class: genitive}:     "of",
	{class: locative}:     "at,with",
	{class: link}:         "to,for,from,between",
	{class: adjunct}:      "in,on,per,into,along,across,beyond,past,through,toward/s,as,when,where,after",
	{class: subordinator}: "that",
	{class: negation}:     "not,never,cannot,isn't,aren't,doesn't,don't,won't",
	{class: nothing}:      "no,none,neither,nor,nowhere,without",
	{class: hedge}: "would,should,could,might,may,if,unless,until,once,before,whether,few,some,most,seldom,perhaps,instead,used to," +
		"require/s/d/ment,need/s/ed,target,nominal,average,assume/d,assuming,estimate/d,say/s,said,claim/s/ed,tbc",
	{class: infinitive}: "be,been",
	{class: verb}: "is,are,was,were,has,have,having,shall,will,must,can,do/es,measure/s/d,measuring,provide/s/d,providing,give/s/n,giving," +
		"offer/s,leave/s,leaving,equal/s,rises,runs,slopes,sloped,spans,extend/s,project/s,stand/s,open/s,carry,carries,resist/s,use/s/d,range/s,vary,varies," +
		"sits,bear/s,support/s,contain/s,include/s,consist/s,take/s,reach/es,show/s/ed/n,found,recorded,maintain/s/ed," +
		"set,mounted,installed,located,placed,spaced,designed,rated,built,adjusted,widened,raised,lowered",
	{class: noun}: englishMeasures.all() + ",size,opening/s,space,capacity,total," +
		"wide,high,tall,deep,long,thick,square,door/s,ramp/s,landing/s,stair/s,riser/s,tread/s,handrail/s,guard/s,corridor/s,aisle/s,threshold/s," +
		"assembly,floor,site,center,plan",
	{class: limiter}: "only,just",
	{class: filler}:  "exactly,also,now,still,clear,net,overall,apart,throughout,typ/ical,aff,oc,as required",
}

var french = vocabulary{
	{comparison, Under}: "moins de,inférieur/e/s/es à",
	{comparison, Over}:  "plus de,supérieur/e/s/es à,dépasse/nt/r,excède/nt,excéder",
	{comparison, UpTo}:  "au plus,au maximum,jusqu' à,inférieur/e/s/es ou égal/e/es à",
	{comparison, From}:  "au moins,au minimum,supérieur/e/s/es ou égal/e/es à",
	{comparison, About}: "environ,env,presque,près de,à peu près,approximativement,de l' ordre de",
	{position, Under}:   "sous,en dessous de,au-dessous de",
	{position, Over}:    "au-dessus de,au-delà de",
	{extreme, UpTo}:     "max/i/imum/imal/imale/imales",
	{extreme, From}:     "min/i/imum/imal/imale/imales",
	{suffix, UpTo}:      "ou moins",
	{suffix, From}:      "ou plus",

	{class: conjunction}:  "et,qui,soit,donc,car",
	{class: contrast}:     "mais,ou,sauf",
	{class: times}:        "par",
	{class: definite}:     "le,la,les,l',son,sa,ses,leur/s,ce,cette,ces,chaque,tous,toutes",
	{class: indefinite}:   "un,une,des",
	{class: genitive}:     "de,d'",
	{class: locative}:     "à,avec,sur",
	{class: link}:         "pour,entre",
	{class: adjunct}:      "en,dans,vers,du,au,aux,au-dessus,après,devant,depuis,selon",
	{class: negation}:     "pas,jamais,non",
	{class: particle}:     "ne,n'",
	{class: subordinator}: "que,qu'",
	{class: nothing}:      "aucun/e,nul/le,ni,sans",
	{class: hedge}: "si,s' il/s,aurai/t/ent,serai/t/ent,devrai/t/ent,pourrai/t/ent,peu,certain/e/s/es,plupart,au lieu,une fois,avant,au mieux,sous réserve,à confirmer," +
		"requis/e/es,exigé/e/s/es,objectif,nominal/e,théorique,moyen/ne,estimé/e/s/es,dit,affirme/nt",
	{class: infinitive}: "être,été,avoir,mesurer,présenter,offrir",
	{class: verb}: "est,sont,sera,seront,a,ont,aura,auront,doit,doivent,peut,peuvent,fait,font,vaut,mesure/nt,présente/nt,offre/nt,laisse/nt," +
		"comporte/nt,compte/nt,dispose/nt,varie/nt,égal/e/es,compris/e/es,mesuré/e/s/es,situé/e/s/es,placé/e/s/es,posé/e/s/es,fixé/e/s/es," +
		"possède/nt,assure/nt,supporte/nt,atteint,atteignent,avons,relevé/e/s/es," +
		"prévu/e/s/es,espacé/e/s/es,dimensionné/e/s/es,installé/e/s/es,aménagé/e/s/es,élargi/e/s/es,abaissé/e/s/es",
	{class: noun}: frenchMeasures.all() + ",passage,espace," +
		"large/s,haut/e/s/es,long/s/ue/ues,porte/s,rampe/s,palier/s,escalier/s,marche/s,garde-corps,couloir/s,cheminement,seuil," +
		"sol,site,place",
	{class: limiter}: "seul/e/s/es/ement,uniquement",
	{class: filler}:  "exactement,aussi,libre/s,utile/s,total/e",
}

// A measure is a kind of figure that a noun can name.
type measure int

const (
	noMeasure measure = iota
	lengths
	areas
	slopes
	otherMeasures
)

// measures are those nouns of a vocabulary that tell what unit a figure can have.
type measures [otherMeasures + 1]string

func (m measures) all() string { return strings.Join(m[lengths:], ",") }

var (
	englishMeasures = measures{
		lengths:       "width/s,height/s,depth/s,length/s,thickness,diameter,radius,distance,clearance,headroom,spacing,gap,rise,run,span,deflection",
		areas:         "area",
		slopes:        "slope,pitch,grade,gradient",
		otherMeasures: "load/s,force,pressure,speed,strength,stress,moment,rating",
	}
	frenchMeasures = measures{
		lengths:       "largeur,hauteur,profondeur,longueur,épaisseur,diamètre,rayon,distance,espacement,ressaut,giron,portée,flèche",
		areas:         "surface",
		slopes:        "pente,dévers",
		otherMeasures: "charge/s,effort,pression,vitesse,résistance",
	}
)

// measureOf gives the measure that a noun names, in either language, singular or plural.
var measureOf = func() map[string]measure {
	all := map[string]measure{}
	for m := lengths; m <= otherMeasures; m++ {
		for phrase := range strings.SplitSeq(englishMeasures[m]+","+frenchMeasures[m], ",") {
			singular := forms(phrase)[0]
			all[singular], all[singular+"s"] = m, m
		}
	}
	return all
}()

// signs are read in every language.
var signs = vocabulary{
	{comparison, Under}: "<",
	{comparison, Over}:  ">",
	{comparison, UpTo}:  "≤,<=",
	{comparison, From}:  "≥,>=",
	{comparison, About}: "≈,~,±",
	{suffix, From}:      "+",
	{class: stop}:       "|,;,!,•",
	{class: pause}:      "(,),[,]",
	{class: colon}:      ":,=,-,—,->,=>,→",
	{class: times}:      "x,×",
	{class: locative}:   "@",
	{class: hedge}:      "?",
	{class: filler}:     `",«,»,#,ø`,
}

// A lexicon gives the sense of each form of each phrase.
type lexicon map[string]sense

// lexicons has one lexicon for each language. A report may mix languages, so
// each has the words of the other too, where they do not clash with its own.
var lexicons = []lexicon{newLexicon(signs, french, english), newLexicon(signs, english, french)}

// newLexicon spells out vocabularies, of which the last prevails.
func newLexicon(vocabularies ...vocabulary) lexicon {
	l := lexicon{",": {class: pause}}
	for _, v := range vocabularies {
		for meaning, phrases := range v {
			for phrase := range strings.SplitSeq(phrases, ",") {
				for _, form := range forms(phrase) {
					l[form] = meaning
				}
			}
		}
	}
	return l
}

// forms returns a phrase with every combination of its words' endings.
func forms(phrase string) []string {
	first, rest, more := strings.Cut(phrase, " ")
	endings := strings.Split(first, "/")
	stem := endings[0]
	endings[0] = ""
	var all []string
	for _, ending := range endings {
		if !more {
			all = append(all, stem+ending)
			continue
		}
		for _, form := range forms(rest) {
			all = append(all, stem+ending+" "+form)
		}
	}
	return all
}

// lexiconFor returns the lexicon of the language that a text seems to be in.
func lexiconFor(text string) lexicon {
	lead := 0 // of English over French
	for _, spelling := range wordOrSign.FindAllString(text, -1) {
		if _, ok := englishOnly[spelling]; ok {
			lead++
		}
		if _, ok := frenchOnly[spelling]; ok {
			lead--
		}
	}
	if lead < 0 {
		return lexicons[1]
	}
	return lexicons[0]
}

var englishOnly, frenchOnly = newLexicon(english), newLexicon(french)
