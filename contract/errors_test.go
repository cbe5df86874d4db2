package contract

import (
	"os"
	"strings"
	"testing"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/disk"
)

func TestEveryRefusalIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../docs/refusals.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, refusal := range []error{
		ErrAdmission, ErrPendingTicket, ErrPendingIntent, ErrBusy, ErrAftercare, ErrEvidence, ErrNotIngested, ErrStale,
		ErrEffect, ErrNotHolder, ErrNoTicket, ErrIntentMissing, ErrDuplicateID, ErrPersistence, ErrNoContract, ErrOutdated,
		ledger.ErrGone,
		database.ErrDamaged, disk.ErrFull, database.ErrNewer, database.ErrUnwritable,
	} {
		if start := refusal.Error()[:strings.IndexAny(refusal.Error()+",", ",:")]; !strings.Contains(string(page), "`"+start) {
			t.Errorf("docs/refusals.md lacks %q", start)
		}
	}
}
