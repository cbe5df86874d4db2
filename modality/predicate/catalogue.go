package predicate

import "strings"

func path(name string, suffixes ...string) Param {
	return Param{Name: name, Kind: Path, Suffixes: suffixes}
}

func value(name string) Param { return Param{Name: name, Kind: Text} }

// amount is a number, given outright or as the path that stores it.
func amount(name string, kind Kind) Param {
	return Param{Name: name, Kind: kind | Path, Suffixes: []string{".num"}}
}

// text is a string, given outright or as the path that stores it.
func text(name string) Param {
	return Param{Name: name, Kind: Text | Path, Suffixes: []string{".text", ".id"}}
}

func optional(p Param) Param {
	p.Optional = true
	return p
}

func params(all ...Param) []Param { return all }

func method(name string, gas int, meaning string) Entry {
	return Entry{Name: name, Method: true, Gas: gas, Reads: Commit, Meaning: meaning}
}

func flag(name string, value bool, word string) Entry {
	return Entry{
		Name: name, Class: Flag, Value: value, Params: params(path("path", ".bool")), Reads: State, Variables: true,
		Meaning: "The boolean stored at path is " + word + "; a missing one is not.", Verb: "be made while {0} is " + word,
	}
}

func comparison(name string, order Order, relation string) Entry {
	return Entry{
		Name: name, Class: Comparison, Order: order, Params: params(path("path", ".num"), amount("bound", Number)), Reads: State, Variables: true,
		Meaning: "The number stored at path is " + relation + " bound; false if none is stored.", Verb: "be made while {0} is " + relation + " {1}",
	}
}

func substring(name, relation string, match func(text, needle string) bool, anchored bool) Entry {
	return Entry{
		Name: name, Class: Substring, Match: match, Anchored: anchored, Params: params(path("path", ".text", ".id"), value("text")),
		Reads: State, Variables: true, Meaning: "The string stored at path " + relation + " text.", Verb: "be made while {0} " + relation + " {1}",
	}
}

func never(name string, reads Evidence, meaning, instead string, params ...Param) Entry {
	return Entry{Name: name, Params: params, Status: NeverHolds, Reads: reads, Meaning: meaning, Instead: instead}
}

func (e Entry) alias(name string) Entry {
	e.Name, e.AliasOf = name, e.Name
	return e
}

func (e Entry) open() Entry {
	e.Open = true
	return e
}

const askAnOracle = "validators have no clock; have an oracle attest the time, and test oracle_attests"

var sets = Entry{
	Name: "sets", Class: Sets, Params: params(path("path"), value("value")), Reads: Commit, Variables: true,
	Meaning: "The commit posts to path itself, and writes nothing but value there.", Verb: "set {0} to {1}",
}

// The facts are model-labelled, from the documents and source of modality-org/modality.
var catalogue = []Entry{
	{
		Name: "signed_by", Class: SignedBy, Params: params(path("signer", ".id")), Reads: State | Signatures, Variables: true,
		Meaning: "The commit is signed with the key that was already stored at signer.", Verb: "be signed by {0}",
	},
	sets,
	{
		Name: "modifies", Class: ModifiesUnder, Params: params(path("path")), Reads: Commit, Variables: true,
		Meaning: "The commit changes path or something under it. Paths compare by whole segments.", Verb: "modify {0}",
	},
	{
		Name: "any_signed", Class: AnySigned, Params: params(path("group")), Reads: State | Signatures, Variables: true,
		Meaning: "The commit is signed with one or more of the keys in or under group.", Verb: "be signed by one of {0}",
	},
	{
		Name: "all_signed", Class: AllSigned, Params: params(path("group")), Reads: State | Signatures, Variables: true,
		Meaning: "The commit is signed with every key in or under group, which has some.", Verb: "be signed by all of {0}",
	},
	{
		Name: "threshold", Class: Threshold, Params: params(Param{Name: "count", Kind: WholeNumber}, path("group")), Subject: 1,
		Reads: State | Signatures, Variables: true,
		Meaning: "The commit is signed with count or more different keys in or under group.", Verb: "be signed by {0} of {1}",
	},
	{
		Name: "post_to_path", Class: PostsUnder, Params: params(path("path")), Reads: Commit, Variables: true,
		Meaning: "The commit posts to path or to something under it, and so also modifies path.", Verb: "post to {0}",
	},
	sets.alias("post_to"),
	sets.alias("posts_to"),
	{
		Name: "sets_from", Class: SetsFrom, Exact: true, Params: params(path("target"), path("source")), Reads: Commit | State,
		Meaning: "The commit posts to target the value that source held before it.", Verb: "set {0} to the value of {1}",
	},
	{
		Name: "posts_own_key", Class: PostsOwnKey, Params: params(path("signer", ".id")), Reads: Commit | Signatures, Variables: true,
		Meaning: "The commit posts a key to signer, and is signed with that very key.", Verb: "post a signer's own key to {0}",
	},

	{
		Name: "state_exists", Class: Exists, Params: params(path("path")), Reads: State, Variables: true,
		Meaning: "Something was stored at path itself before the commit.", Verb: "be made while {0} exists",
	},
	{
		Name: "has_property", Class: HasProperty, Params: params(path("path"), value("key")), Reads: State,
		Meaning: "The JSON stored at path has key, in which dots lead into nested objects.", Verb: "be made while {0} has the property {1}",
	},
	flag("bool_true", true, "true"),
	flag("bool_false", false, "false"),
	{
		Name: "text_eq", Class: TextEquals, Params: params(path("path", ".text", ".id"), text("text")), Reads: State, Variables: true,
		Meaning: "The string stored at path is text, or is the string stored there if text is a path.", Verb: "be made while {0} is {1}",
	},
	substring("text_contains", "contains", strings.Contains, false),
	substring("text_starts_with", "starts with", strings.HasPrefix, true),
	substring("text_ends_with", "ends with", strings.HasSuffix, true),
	comparison("num_eq", Equal, "equal to"),
	comparison("num_gt", Greater, "greater than"),
	comparison("num_gte", Greater|Equal, "greater than or equal to"),
	comparison("num_lt", Less, "less than"),
	comparison("num_lte", Less|Equal, "less than or equal to"),
	{
		Name: "amount_in_range", Class: InRange, Params: params(path("path", ".num"), amount("low", Number), amount("high", Number)),
		Reads: State, Variables: true,
		Meaning: "The number stored at path is neither below low nor above high.", Verb: "be made while {0} is from {1} to {2}",
	},

	{
		Name: "oracle_attests", Class: Attests, Gas: 5000, Params: params(path("oracle", ".id"), value("claim"), optional(value("value"))), Reads: External,
		Meaning: "The commit brings a statement that claim has value, signed with the key stored at oracle, which lies under /oracles.",
		Verb:    "bring the word of {0} that {1} is {2}",
	},
	{
		Name: "sent_eq", Class: Sent, Gas: 1000, Order: Equal, Params: params(value("asset"), amount("amount", WholeNumber)), Reads: Commit, Variables: true,
		Meaning: "What the commit sends of asset adds up to amount. Sending none counts as 0.", Verb: "send exactly {1} of {0}",
	},
	{
		Name: "sent_lte", Class: Sent, Gas: 1000, Order: Less | Equal, Params: params(value("asset"), amount("amount", WholeNumber)), Reads: Commit, Variables: true,
		Meaning: "What the commit sends of asset adds up to no more than amount. Sending none counts as 0.", Verb: "send at most {1} of {0}",
	},
	{
		Name: "sent_to", Class: SentTo, Gas: 1000, Params: params(value("asset"), text("contract")), Reads: Commit, Variables: true,
		Meaning: "The commit sends asset nowhere but to contract, an id or the path that stores one.", Verb: "send {0} only to {1}",
	},
	{
		Name: "emitted_by", Class: EmittedBy, Gas: 1000, Params: params(path("program", ".wasm"), optional(value("sha256"))), Reads: Commit,
		Meaning: "All actions of the commit are the output of program.", Verb: "be the output of {0}",
	},
	{
		Name: "tracks", Class: Tracks, Gas: 1000, Exact: true, Params: params(path("path", ".num"), value("asset"), optional(value("mode"))), Reads: Commit | State,
		Meaning: `The number at path moves by what the commit gains of asset, or by what it loses if mode is "issued".`,
		Verb:    "change {0} by what it gains of {1}",
	},
	{
		Name: "keeps_product", Class: KeepsProduct, Gas: 1000, Exact: true, Params: params(path("x", ".num"), path("y", ".num"), optional(amount("fee", Number))),
		Reads:   Commit | State,
		Meaning: "The commit leaves x times y at least as large as it was.", Verb: "keep {0} times {1} from falling",
	},
	{
		Name: "keeps_product_per_share", Class: KeepsProductPerShare, Gas: 1000, Exact: true,
		Params: params(path("x", ".num"), path("y", ".num"), path("shares", ".num"), optional(amount("fee", Number))), Reads: Commit | State,
		Meaning: "The commit leaves x times y, over the square of shares, at least as large as it was.",
		Verb:    "keep {0} times {1} from falling for each share of {2}",
	},
	{
		Name: "pays_senders", Class: PaysSenders, Gas: 1000, Exact: true, Params: params(value("asset")), Reads: Commit,
		Meaning: "The commit sends asset only to contracts from which it also receives.", Verb: "send {0} only to those from whom it receives",
	},
	{
		Name: "pays_memo_min", Class: PaysMemo, Gas: 1000, Exact: true, Params: params(value("field")), Reads: Commit,
		Meaning: "For each receipt with field in its memo, the commit pays that amount or more, or returns all it received.",
		Verb:    "pay or refund each receipt that asks for {0}",
	},
	{
		Name: "mined_headers", Class: MinedHeaders, Gas: 5000, Exact: true, Params: params(path("path")), Reads: Commit | State,
		Meaning: "The block headers that the commit posts under path are mined and chained.", Verb: "post only mined headers under {0}",
	},

	method("POST", 200, "The commit writes a value at a path, whose ending gives the type."),
	method("MODEL", 5000, "The commit gives the contract a model, in place of any it had."),
	method("RULE", 5000, "The commit adds a rule, which can never be taken back."),
	method("REPOST", 2000, "The commit copies a value out of another contract. That modifies a path, yet is no POST."),
	method("CREATE", 5000, "The commit brings an asset into being."),
	method("SEND", 2000, "The commit hands some of an asset to another contract."),
	method("RECV", 2000, "The commit accepts what another contract has sent."),
	{
		Name: "INVOKE", Method: true, Reads: Commit, Meaning: "The commit calls a WebAssembly program that the contract stores.",
		NoStep: "the validator replaces it by the program's output before it looks at labels",
	},
	method("GENESIS", 200, "The commit is the one that opens the contract. Unless it does more, it takes no edge of the model."),
	{
		Name: "DELETE", Method: true, Status: Undocumented, Reads: Commit, Meaning: "The commit takes a path out of the state.",
		NoStep: "`modal commit` makes no such action",
	},

	{
		Name: "text_prefix_repeats", Status: OfflineOnly, Params: params(value("text"), Param{Name: "count", Kind: Number}, value("character")),
		Reads: State, Meaning: "The first count characters of text are all character.",
	},
	never("before", External, "Meant to say that the time stored at deadline has not come.", askAnOracle,
		path("deadline", ".datetime")),
	never("after", External, "Meant to say that the time stored at deadline has passed.", askAnOracle,
		path("deadline", ".datetime")),
	never("timestamp_valid", External, "Meant to say that a timestamp is recent.", askAnOracle).open(),
	never("oracle_attests_fresh", External, "Meant to say that oracle attested claim within so many seconds.",
		"validators have no clock; test oracle_attests",
		path("oracle", ".id"), value("claim"), Param{Name: "seconds", Kind: Number}),
	never("hash_matches", State, "Meant to say that hash stores the SHA-256 of the value at revealed.",
		"validators do not evaluate it; have an oracle attest the match, and test oracle_attests",
		path("hash", ".hash"), path("revealed")),
	never("wasm", External, "Meant to let the WebAssembly at program decide.",
		"validators run no custom predicate; have the program make the commit, and test emitted_by",
		path("program", ".wasm")).open(),
	never("signed_by_n", Signatures, "Meant to say that count of the keys under group signed.",
		"it works only inside rule_for_this_commit; write threshold(count, group)",
		path("group"), Param{Name: "count", Kind: WholeNumber}),
	never("adds_rule", Commit, "Meant to say that the commit adds a rule.", "validators do not evaluate it; write RULE"),
}
