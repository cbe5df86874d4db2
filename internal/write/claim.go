package write

import (
	"context"
	"errors"

	"github.com/synthls/synthls/contract"
)

// A claim is the name of a ticket, journaled before the ticket is reserved and until a write names it. Without one, a
// kill in between would leave a ticket that blocks every write and that recovery knows nothing of.
type claim struct{ ticket, session string }

const dropClaim = `DELETE FROM claims WHERE ticket = ?`

// reserve gives a write its ticket.
func (t *turn) reserve(ctx context.Context, e *entry) (contract.Effect, error) {
	if e.unguarded {
		return contract.Gate{}.Admit(ctx, contract.Request{})
	}
	ticket := newID("ticket")
	if _, err := t.journal.db.ExecContext(ctx, `INSERT INTO claims VALUES (?, ?, ?)`, ticket, t.journal.root, e.session); err != nil {
		return nil, journalFault(err)
	}
	effect, err := t.Gate(e.session).Admit(ctx, contract.Request{ID: ticket, Source: e.source, Paths: e.paths()})
	if err == nil {
		e.ticket = effect.ID()
	}
	return effect, err
}

// releaseClaims ends the tickets under which nothing was written. One that cannot be ended yet keeps its claim; the
// contract itself tells the user what is wrong.
func (t *turn) releaseClaims(ctx context.Context) {
	claims, _ := t.journal.claims(ctx)
	for _, c := range claims {
		effect, err := t.Gate(c.session).Resume(c.ticket)
		if err == nil {
			err = release(effect, errors.New("the write was interrupted"))
			effect.Abandon()
		}
		if err == nil || errors.Is(err, contract.ErrNoTicket) {
			_, _ = t.journal.db.ExecContext(ctx, dropClaim, c.ticket) // or the next turn does it
		}
	}
}

func (j journal) claims(ctx context.Context) ([]claim, error) {
	rows, err := j.db.QueryContext(ctx, `SELECT ticket, session FROM claims WHERE root = ?`, j.root)
	if err != nil {
		return nil, journalFault(err)
	}
	defer rows.Close()
	var claims []claim
	for rows.Next() {
		var c claim
		if err := rows.Scan(&c.ticket, &c.session); err != nil {
			return nil, journalFault(err)
		}
		claims = append(claims, c)
	}
	return claims, journalFault(rows.Err())
}
