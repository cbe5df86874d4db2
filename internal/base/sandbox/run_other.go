//go:build !unix

package sandbox

import (
	"context"

	"github.com/synthls/synthls/internal/base/process"
)

// Run runs the command as it is, since this system has no supervisor.
func Run(ctx context.Context, command process.Command, _ Cell) Result {
	return Result{Result: process.Run(ctx, command)}
}
