package lint

// A Rule is one kind of [Finding].
type Rule struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
}

var (
	invalidName       = Rule{"invalid-name", Error, "The name is not 1 to 128 letters, digits, '_' or '-'."}
	duplicateName     = Rule{"duplicate-name", Error, "Two tools have one name."}
	invalidDefinition = Rule{"invalid-definition", Error, "The schema or an example is not valid, or is of a kind that the API refuses."}
	requestLimit      = Rule{"request-limit", Error, "The tools together pass a limit of the API."}

	noDescription    = Rule{"no-description", Warning, "The tool has no description."}
	repeatsName      = Rule{"repeats-name", Warning, "The description only repeats the name."}
	thinDescription  = Rule{"thin-description", Warning, "The description says neither what the tool returns nor when to use it."}
	paramDescription = Rule{"param-description", Warning, "Nothing explains a parameter."}
	paramType        = Rule{"param-type", Warning, "A parameter, or the items of a list, can be of any type."}
	paramUnit        = Rule{"param-unit", Warning, "A quantity has no unit."}
	proseEnum        = Rule{"prose-enum", Warning, "A parameter's choices are in prose and not in an enum."}
	unknownParam     = Rule{"unknown-param", Warning, "The text names a parameter that the tool lacks."}
	unknownTool      = Rule{"unknown-tool", Warning, "The text names a tool that is not in the set."}
	similarTools     = Rule{"similar-tools", Warning, "Two tools are too alike to tell apart."}
	toolTokens       = Rule{"tool-tokens", Warning, "One definition costs too many tokens."}
	totalTokens      = Rule{"total-tokens", Warning, "The definitions together cost too many tokens."}
)

// Rules returns every rule, errors first.
func Rules() []Rule {
	return []Rule{
		invalidName, duplicateName, invalidDefinition, requestLimit,
		noDescription, repeatsName, thinDescription, paramDescription, paramType, paramUnit,
		proseEnum, unknownParam, unknownTool, similarTools, toolTokens, totalTokens,
	}
}
