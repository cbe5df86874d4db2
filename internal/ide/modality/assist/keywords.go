package assist

import (
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/ide/feature"
)

func keyword(word, snippet, detail string) feature.Completion {
	return feature.Completion{Label: word, Kind: feature.Keyword, Snippet: snippet, Detail: detail}
}

const (
	modelBody = " {\n\tinitial ${2:q0}\n\t${2:q0} --> ${3:q1}: +${0:POST}\n}"
	ruleBody  = " {\n\tstarting_at \\$PARENT\n\tformula {\n\t\t$0\n\t}\n}"
)

var formulaKeyword = keyword("formula", "formula {\n\t$0\n}", "what the rule demands")

// keywords lists what may start an item in each kind of block.
var keywords = map[scope][]feature.Completion{
	inFile: {
		keyword("rule", "rule ${1:name}"+ruleBody, "formulas that bind a contract"),
		keyword("model", "model ${1:Name}"+modelBody, "states, and the commits that lead between them"),
		keyword("formula", "formula ${1:name} {\n\t$0\n}", "a formula on its own"),
		keyword("export default rule", "export default rule"+ruleBody, "the rule of this file"),
		keyword("export default model", "export default model"+modelBody, "the model of this file"),
		keyword("action", "action ${1:Name} { +$0 }", "a named set of labels"),
		keyword("test", "test ${1:name} {\n\t$0\n}", "steps on a copy of a model"),
		keyword("contract", "contract ${1:Name} {\n\tcommit {\n\t\t$0\n\t}\n}", "a log of commits"),
		keyword("rule_for_this_commit", "rule_for_this_commit {\n\t$0\n}", "who must sign this one commit"),
	},
	inModel: {
		keyword("initial", "", "the start state"),
		keyword("part", "part ${1:flow} {\n\t$0\n}", "a group of edges"),
	},
	inRule: {formulaKeyword, keyword("starting_at", `starting_at \$PARENT`, "the commit after which the rule binds")},
	inFormula: {
		keyword("always", "always($0)", "now and at every later state, on all paths"),
		keyword("eventually", "eventually($0)", "now or later, on some path"),
		keyword("next", "next($0)", "after some commit"),
		keyword("true", "", "holds everywhere"),
		keyword("false", "", "holds nowhere"),
		keyword("not", "", "negation, also written !"),
		keyword("until", "until($1, $0)", "on some path, the first holds until the second does"),
		keyword("lfp", "lfp(${1:X}, $0)", "least fixed point: the recursion must end"),
		keyword("gfp", "gfp(${1:X}, $0)", "greatest fixed point: the recursion may go on for ever"),
	},
	inTest:     {keyword("assert", "", "state what holds")},
	inContract: {keyword("commit", "commit {\n\t$0\n}", "one entry of the log")},
	inCommit: {
		keyword("signed_by", `signed_by ${1:signer} "$0"`, "a signer and the signature"),
		keyword("do", "", "the labels of this commit"),
		keyword("add_rule", "add_rule { $0 }", "a rule that this commit adds"),
		keyword("model", "model"+modelBody, "the model that this commit sets"),
	},
	inCommitRule: {
		keyword("signed_by", "signed_by(${1:/signer.id})", "one signer"),
		keyword("signed_by_n", "signed_by_n(${1:2}, [$0])", "so many of the listed signers"),
	},
}

// followers lists what comes after a word that leaves little choice.
var followers = map[string][]feature.Completion{
	"export":  {keyword("default", "", "")},
	"default": {keyword("rule", "rule"+ruleBody, ""), keyword("model", "model"+modelBody, "")},
	"starting_at": {
		keyword("$PARENT", "", "bind from the commit after the one that adds the rule"),
		keyword("$ROOT", "", "bind from the start of the contract"),
	},
}

var connectives = []feature.Completion{
	keyword("and", "", "also written &"),
	keyword("or", "", "also written |"),
	keyword("implies", "", "also written ->"),
	keyword("until", "", "on some path, the left holds until the right does"),
}

// templates are whole rules of the common shapes. Each binds for the life of the contract, unless it says "now".
var templates = []feature.Completion{
	template("forbid", "forbid a move", "always([+${1:MOVE}] false)"),
	template("require", "require a signature for a move", "always([+${1:MOVE} -signed_by(${2:/signer.id})] false)"),
	template("before", "no B before A", "gfp(X, [+${1:B}] false & [-${2:A}] X)"),
	template("again", "no B again until A", "always([+${1:B} -${2:A}] gfp(X, [+${1:B}] false & [-${2:A}] X))"),
	template("never", "never B after A", "always([+${2:A}] always([+${1:B}] false))"),
	template("turns", "A and B take turns",
		"always([+${1:A}] gfp(X, [+${1:A}] false & [-${2:B}] X)) & always([+${2:B}] gfp(X, [+${2:B}] false & [-${1:A}] X))"),
	template("possible", "A always stays possible", "always(eventually(<+${1:A}> true))"),
	template("now", "a move is possible now", "<+${1:MOVE}> true"),
	template("committed", "a move is possible now, and cannot be refused", "[<+${1:MOVE}>] true"),
}

var tabStop = lazy.Regexp(`\$\{\d:([^}]*)\}`)

// template is found by its key word, or by any word of its title.
func template(key, title, snippet string) feature.Completion {
	text := tabStop().ReplaceAllString(snippet, "$1")
	return feature.Completion{Label: title, Kind: feature.Template, Filter: key + " " + title, Text: text, Snippet: snippet, Detail: text}
}
