package readout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// This file reads the commonest kind of rule, a ban on doing something without a signature, as what that thing needs.

var (
	pluralFolder = lazy.Regexp(`^/[a-z]+s$`)
	plainWord    = lazy.Regexp(`^[A-Za-z0-9]+$`)
)

// People returns "the members" for /members, or "" for a folder of keys whose name would not read that way.
func People(folder string) string {
	if !pluralFolder().MatchString(folder) {
		return ""
	}
	return "the " + folder[1:]
}

// needs returns "" unless a formula is nothing but bans that always hold, one of which asks for a signature.
func needs(e *syntax.Expr) string {
	bans := lastingBans(e, false)
	if !slices.ContainsFunc(slices.Concat(bans...), isMissingSignature) {
		return ""
	}
	sentences := make([]string, len(bans))
	for i, labels := range bans {
		sentences[i] = need(labels)
	}
	return strings.Join(sentences, "; ")
}

func lastingBans(e *syntax.Expr, lasting bool) (bans [][]syntax.Label) {
	switch e = e.Unparen(); {
	case e.Op == syntax.OpAlways:
		return lastingBans(e.X(), true)
	case e.Op == syntax.OpAnd:
		for _, operand := range e.Operands {
			more := lastingBans(operand, lasting)
			if more == nil {
				return nil
			}
			bans = append(bans, more...)
		}
	case lasting && banned(e) != nil:
		return [][]syntax.Label{banned(e)}
	}
	return bans
}

func isMissingSignature(label syntax.Label) bool {
	return label.Negative && theory.IsSignature(label.Name.Text) && isWellFormed(label)
}

func isWellFormed(label syntax.Label) bool {
	entry := predicate.Of(label.Name.Text)
	return len(label.Args) == len(entry.Params) && entry.Fits(theory.Values(label))
}

func need(labels []syntax.Label) string {
	var signers []string
	for _, label := range labels {
		if isMissingSignature(label) {
			signers = append(signers, signer(label))
		}
	}
	if signers == nil {
		return "no " + commit(labels) + " is ever allowed"
	}
	subject, rest := subjectOf(slices.DeleteFunc(slices.Clone(labels), isMissingSignature))
	switch {
	case subject == "":
		subject = "every " + commit(rest)
	case len(rest) > 0:
		subject += ", in a " + commit(rest) + ","
	}
	return subject + " needs " + english.Series(signers, "or")
}

var gerunds = map[string]string{
	"POST": "posting", "REPOST": "reposting", "SEND": "sending", "RECV": "receiving an asset", "CREATE": "creating an asset",
	"MODEL": "replacing the model", "RULE": "adding a rule",
}

// subjectOf returns words such as "sending more than 100 usd", if some labels have them, and the labels that are left.
func subjectOf(labels []syntax.Label) (subject string, rest []syntax.Label) {
	for i, label := range labels {
		switch {
		case label.Negative:
			continue
		case len(label.Args) == 0:
			subject = gerunds[label.Name.Text]
		case predicate.Of(label.Name.Text).Class == predicate.ModifiesUnder && isWellFormed(label):
			subject = "changing " + markdown.Code(label.Args[0].Text)
		}
		if subject != "" {
			rest = slices.Concat(labels[:i], labels[i+1:])
			break
		}
	}
	if subject == "" {
		return "", labels
	}
	limit := slices.IndexFunc(rest, func(l syntax.Label) bool { return l.Negative && l.Name.Text == "sent_lte" && isWellFormed(l) })
	if subject != gerunds["SEND"] || limit < 0 {
		return subject, rest
	}
	args := rest[limit].Args
	return "sending more than " + word(args[1].Text) + " " + word(args[0].Text), slices.Delete(rest, limit, limit+1)
}

func word(written string) string {
	if plainWord().MatchString(written) {
		return written
	}
	return markdown.Code(written)
}

func signer(label syntax.Label) string {
	entry := predicate.Of(label.Name.Text)
	name := label.Args[entry.Subject].Text
	people := cmp.Or(People(name), "the keys under "+markdown.Code(name))
	switch entry.Class {
	case predicate.AnySigned:
		return "one of " + people
	case predicate.AllSigned:
		return "all of " + people
	case predicate.Threshold:
		return word(label.Args[0].Text) + " of " + people
	default:
		return "the signature of " + markdown.Code(name)
	}
}

// quantified puts before a sentence what the path variables of its labels stand for: "every" name, or "some" name.
func quantified(which string, labels []syntax.Label, sentence string) string {
	variables := theory.Variables(labels)
	if variables == nil {
		return sentence
	}
	for i, variable := range variables {
		variables[i] = which + " name " + markdown.Code("$"+variable)
	}
	return "for " + english.And(variables) + ", " + sentence
}
