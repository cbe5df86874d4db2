// Package contract keeps a session's change contract: which files changed, and what is still owed for each change.
//
// Every mutation takes the same path. It is reserved before the effect, and gets a [Ticket]; the files are observed
// after it; and aftercare commits that observation, which opens obligations and retires the ticket. A ticket is in
// flight while its holder lives and its budget lasts. After that it is pending, and refuses every further mutation
// until [Owner.Reconcile] commits it.
//
// An [Owner] is that state machine, over memory or over a SQLite ledger that processes share. A tool that writes
// files goes through a [Gate], which also serves a [Store] that has no tickets.
//
// The package writes no workspace file, and records nothing that it did not observe.
package contract
