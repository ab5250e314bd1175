package review

import "github.com/tenon/tenon"

//go:generate go run github.com/tenon/tenon/cmd/tenon gen

// The model's tools.
const (
	SearchTool   = "search_building_code"
	LookupTool   = "lookup_building_code"
	ContentsTool = "list_code_contents"
	ViewCodeTool = "view_code"

	FindTool = "search_report"
	ReadTool = "read_report"
	ViewTool = "view_report"

	CalculateTool = "calculate"
	RecordTool    = "record_finding"
	ColumnTool    = "check_column"
	AmendTool     = "amend_finding"
	WithdrawTool  = "withdraw_finding"
	FactTool      = "record_fact"
	NoteTool      = "record_could_not_check"
)

// tools returns a conversation's tools. Their definitions are the same in every
// conversation of a review, so that all share one cached prefix.
func (r *run) tools(part Part, history func() []tenon.Record) []*tenon.Tool {
	shelf, submission := r.shelf(), r.submission
	recorder := recorder{
		shelf: shelf, submission: submission, ledger: r.ledger, given: r.m.GivenFacts,
		part: part.Number, basic: r.m.isBasic(), decided: r.isDecided, history: history,
		pass: part.Pass, carried: r.carried,
	}
	if passages := r.passagesOf(part); len(passages) > 0 {
		recorder.own = extent{passages[0].Index, passages[0].Index + len(passages)}
	}
	// The only effect of a tool that records is its result in the journal. It is not
	// read-only, so that calls run in order and each sees those before it.
	inOrder := tenon.Idempotent()
	const records = "Record whether one statement of the report meets one requirement, after looking the section up. " +
		"If the verdict rests on figures, give provided, relation and limit: the program converts and compares them. " +
		"Returns the finding's number, or what to correct."
	if recorder.basic {
		return []*tenon.Tool{
			shelf.searchTool(), shelf.lookupTool(), submission.findTool(),
			tenon.Func(RecordTool, records, submitAs[basicInput](recorder, RecordTool), inOrder),
		}
	}
	tools := []*tenon.Tool{shelf.searchTool(), shelf.lookupTool(), shelf.contentsTool()}
	if shelf.canView {
		tools = append(tools, shelf.viewTool())
	}
	const recordsMore = records + " Use it also for an omission or a conflict. " + expressionGuide
	const recordsFact = "Record one fact about the project that decides which provisions apply, with the words that state it. " +
		"Use it in the facts pass; later passes are told the facts. Returns a confirmation."
	record := tenon.Func(RecordTool, recordsMore, submitAs[findingInput](recorder, RecordTool), inOrder)
	fact := tenon.Func(FactTool, recordsFact, recorder.fact, inOrder)
	if r.carried != nil {
		record = tenon.Func(RecordTool, recordsMore, submitAs[laterInput](recorder, RecordTool), inOrder)
		fact = tenon.Func(FactTool, recordsFact, recorder.laterFact, inOrder)
	}
	return append(tools,
		submission.findTool(), submission.readTool(), submission.viewTool(), submission.calculateTool(),
		record,
		tenon.Func(ColumnTool,
			"Check one column of a schedule against one requirement, when several rows come under it. "+
				"The program reads each cell and gives the verdict: a finding for each row that fails, and one for all that comply. "+
				"Leave out the rows to which the requirement does not apply. Returns what it recorded, and the rows that it could not read.",
			submitAs[columnInput](recorder, ColumnTool), inOrder),
		tenon.Func(AmendTool,
			"Mend a refused call, or change a recorded finding, by giving only the fields that change. "+
				"Use it in place of sending the whole call again. Returns what that call would.",
			recorder.amend, inOrder),
		tenon.Func(WithdrawTool,
			"Withdraw a recorded finding, or drop a refused call, when you see that it is wrong or is a repeat. "+
				"The reviewer is told of a comment that is withdrawn. Returns a confirmation.",
			recorder.withdraw, inOrder),
		fact,
		tenon.Func(NoteTool,
			"Tell the reviewer that you could not check something, and why. Use it when the obstacle is yours or the program's, "+
				"such as an image that you cannot read or a standard that is not among the codes. The applicant never sees it. Returns a confirmation.",
			recorder.note, inOrder),
	)
}

const expressionGuide = `To have a figure worked out, write provided or a limit as an expression over operands, ` +
	`such as "rise / run", "ceil(spaces / 6)" or "5*w*L^4 / (384*E*I)". Every figure with a unit must be an operand. ` +
	`There are + - * / ^, pi, ceil, floor, round, abs, min, max, sqrt, sin, cos, tan and atan.`
