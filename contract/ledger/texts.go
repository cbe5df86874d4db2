package ledger

import (
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/database"
)

// The bounds on kept texts. Past the session's, those kept longest ago are dropped.
const (
	MaxTextBytes = 1 << 20
	MaxKeptBytes = 64 << 20

	minTextBytes = 4 << 10 // what a smaller text counts as, which bounds their number
)

// A Text is a file's last reviewed text, or the output of a surface's last run. Each name has at most one.
type Text struct {
	Of      string // the file's digest, or the validation's ID
	Base    string // what git had committed when the text was reviewed, if it was
	Content string
}

// Size is what the text counts as.
func (t Text) Size() int { return max(len(t.Content), minTextBytes) }

// Adds reports whether storing the text over another would keep anything new.
func (t Text) Adds(old Text) bool { return t.Of != old.Of || t.Base != "" && t.Base != old.Base }

// insertText leaves a row to which the text [Text.Adds] nothing.
const insertText = `REPLACE INTO texts (session, name, of, base, size, content) SELECT ?1, ?2, ?3, ?4, ?5, coalesce(?6, x'')
	WHERE NOT EXISTS (SELECT 1 FROM texts WHERE session = ?1 AND name = ?2 AND of = ?3 AND ?4 IN ('', base))`

func (l *Ledger) storeTexts(texts map[string]Text) error {
	added := false
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		result, err := l.tx.Stmt(l.insertText).Exec(l.session, name, text.Of, text.Base, text.Size(), []byte(text.Content))
		if err != nil {
			return err
		}
		rows, _ := result.RowsAffected() // SQLite always knows
		added = added || rows > 0
	}
	if !added {
		return nil
	}
	var bytes int
	if err := l.tx.QueryRow("SELECT sum(size) FROM texts WHERE session = ?", l.session).Scan(&bytes); err != nil || bytes <= MaxKeptBytes {
		return err
	}
	// Dropping more than is needed spares the next saves this work.
	_, err := l.tx.Exec(`DELETE FROM texts WHERE id IN (
		SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id DESC) AS newer FROM texts WHERE session = ?) WHERE newer > ?)`,
		l.session, MaxKeptBytes-MaxTextBytes)
	return err
}

// Text returns what is kept under a name, or the zero Text.
func (l *Ledger) Text(name string) (text Text, err error) {
	if l.db == nil {
		return text, nil
	}
	err = l.queryRow("SELECT of, base, content FROM texts WHERE session = ? AND name = ?", l.session, name).Scan(&text.Of, &text.Base, &text.Content)
	if errors.Is(err, sql.ErrNoRows) {
		return text, nil
	}
	return text, l.explain(database.Explain(err))
}
