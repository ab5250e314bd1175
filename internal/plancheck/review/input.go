package review

// In these inputs the evidence comes before the verdict, since a model writes fields in order.

// A basicInput is the input of record_finding in format 1, and for a small context. A
// conversation keeps the definitions with which it began, so findingInput must accept it.
type basicInput struct {
	Passage      int    `json:"passage,omitempty" desc:"The passage's number. Required for a scanned page"`
	ReportQuote  string `json:"report_quote" desc:"The report's exact words, with the value"`
	Section      string `json:"section" desc:"A section that you have looked up"`
	Code         string `json:"code,omitempty" desc:"The code's name, if several have this section"`
	SectionQuote string `json:"section_quote" desc:"The section's exact words, with the limit; or the exception that applies"`
	Provided     string `json:"provided,omitempty" desc:"The value in report_quote, with its unit: 30 in, 1:10, L/200"`
	limitInput
	verdictInput
}

type findingInput struct {
	Kind        Kind         `json:"kind,omitempty" desc:"omission: the report never addresses the requirement, and need not be quoted. conflict: one thing has two values, in report_quote and also. If neither fails a section, give none, and the verdict information_missing" jsonschema:"enum=omission,enum=conflict"`
	Passage     int          `json:"passage,omitempty" desc:"The number of the passage in which the statement stands"`
	ReportQuote string       `json:"report_quote,omitempty" desc:"Its exact words, with the value; a few are enough. Not needed for a table's row. For a figure that you have viewed, what you read there"`
	Column      string       `json:"column,omitempty" desc:"If the passage is a table's row: the header of the value's column, or #3 for the third. The program reads the cell, so leave provided out"`
	Figure      int          `json:"figure,omitempty" desc:"If the cell holds several figures, such as 36 x 84: 1 for the first"`
	Unit        string       `json:"unit,omitempty" desc:"The value's unit, if only a note gives it"`
	Also        []placeInput `json:"also,omitempty" desc:"Other places on which the finding rests, in any file, besides those of its operands" jsonschema:"maxItems=30"`
	citeInput
	Operands  []operandInput `json:"operands,omitempty" desc:"The figures that an expression names" jsonschema:"maxItems=60"`
	Provided  string         `json:"provided,omitempty" desc:"The value as quoted, with its unit even if only a note gives that (30 in, 1:10, L/200), or an expression"`
	Bound     string         `json:"bound,omitempty" desc:"Set it if the report's words make provided only a bound or an estimate of the true value" jsonschema:"enum=exactly,enum=under,enum=over,enum=at_most,enum=at_least,enum=about"`
	Threshold bool           `json:"threshold,omitempty" desc:"True if limit only says when the rule applies. Relation is then the side of it on which the design complies"`
	limitInput
	verdictInput
}

type columnInput struct {
	Rows   string            `json:"rows" desc:"The rows' passage numbers, such as: 40-52, 55, 58-60"`
	Where  map[string]string `json:"where,omitempty" desc:"To check only some of them: the whole cell that they have under each header, such as {\"Closer\": \"Yes\"}"`
	Column string            `json:"column,omitempty" desc:"The header of the values' column, or #3 for the third"`
	Figure int               `json:"figure,omitempty" desc:"If the cell holds several figures, such as 36 x 84: 1 for the first"`
	Unit   string            `json:"unit,omitempty" desc:"The cells' unit, if only a note gives it"`
	citeInput
	Operands  []operandInput `json:"operands,omitempty" desc:"As in record_finding. One with a column and no passage or row is read from each row in turn" jsonschema:"maxItems=60"`
	Provided  string         `json:"provided,omitempty" desc:"In place of column: an expression over each row's cells, such as rise / run"`
	Threshold bool           `json:"threshold,omitempty" desc:"True if limit only says when the rule applies. Relation is then the side of it on which the design complies"`
	limitInput
	Explanation string   `json:"explanation" desc:"One sentence on what is required. The program adds each row's name and figures"`
	Severity    Severity `json:"severity,omitempty" desc:"Of a row that fails" jsonschema:"enum=major,enum=minor"`
	Action      string   `json:"action" desc:"What the author must do about a row that fails"`
}

type placeInput struct {
	Passage int    `json:"passage,omitempty" desc:"The passage's number"`
	Quote   string `json:"quote,omitempty" desc:"Its exact words, or what you read in a figure. Not needed for a table's row"`
}

type citeInput struct {
	Section      string `json:"section,omitempty" desc:"The section that sets the requirement. You must have read it, by itself or under its parent"`
	Code         string `json:"code,omitempty" desc:"The code's name, if several have this section"`
	SectionQuote string `json:"section_quote,omitempty" desc:"The section's exact words, with the limit; or the exception that applies. Not needed if an operand cites a cell of its table"`
	Diagram      string `json:"diagram,omitempty" desc:"If you read section_quote in an image of the code: the name by which you viewed it"`
}

type limitInput struct {
	Relation   string `json:"relation,omitempty" desc:"What the code requires of the value. 1:10 is more than 1:12" jsonschema:"enum=at_least,enum=at_most,enum=more_than,enum=less_than,enum=between"`
	Limit      string `json:"limit,omitempty" desc:"The limit in section_quote, with its unit. If it is given in two units, take the report's"`
	UpperLimit string `json:"upper_limit,omitempty" desc:"The second limit, for between"`
	Exception  string `json:"exception,omitempty" desc:"Why the section's exception does or does not apply. Required to fail under a section that has one, or to pass by quoting one"`
}

type verdictInput struct {
	Explanation string   `json:"explanation" desc:"One sentence: what is provided and what is required"`
	Verdict     Verdict  `json:"verdict" jsonschema:"enum=complies,enum=does_not_comply,enum=information_missing"`
	Severity    Severity `json:"severity,omitempty" desc:"major if safety or access is at stake" jsonschema:"enum=major,enum=minor"`
	Action      string   `json:"action,omitempty" desc:"What the author must change or supply, unless it complies"`
}

type operandInput struct {
	Name    string `json:"name" desc:"Its name in the expression"`
	Value   string `json:"value,omitempty" desc:"As written, with its unit. Not needed for a cell. With no passage or section, it must be in the finding's quotations or the reviewer's facts"`
	Passage int    `json:"passage,omitempty" desc:"For a figure of the report's: its passage"`
	Section string `json:"section,omitempty" desc:"For a figure of a code's: its section, which you have read"`
	Code    string `json:"code,omitempty" desc:"That section's code, if it is not the finding's"`
	Quote   string `json:"quote,omitempty" desc:"The words around it, if the value stands there twice or you read it in an image"`
	Diagram string `json:"diagram,omitempty" desc:"As in the finding"`
	Row     string `json:"row,omitempty" desc:"For a cell of a code's table: its row's first cell, or its first few with | between"`
	Column  string `json:"column,omitempty" desc:"For a cell of any table: its column's header, or #3"`
	Figure  int    `json:"figure,omitempty" desc:"If the cell holds several figures, such as 36 x 84: 1 for the first"`
	Unit    string `json:"unit,omitempty" desc:"The value's unit, if only a note gives it"`
}
