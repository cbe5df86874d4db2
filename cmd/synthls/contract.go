package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/contracttext"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/shell"
)

func contractCommand(g *globals) *cobra.Command {
	return group("contract", "Inspect and settle the change contract",
		contractStatusCommand(g), contractObligationsCommand(g), contractPreflightCommand(g), contractRerunCommand(g),
		contractDiffCommand(g), contractReviewCommand(g), contractWaiveCommand(g), contractGateCommand(g),
		contractReconcileCommand(g), contractExecCommand(g))
}

// withContract is withApp for a command that would mislead if it did not say that its contract is fleeting.
func (g *globals) withContract(cmd *cobra.Command, use func(*app.App) error) error {
	return g.withApp("", func(a *app.App) error {
		if config := a.Config(); config.ContractEnabled && !config.FileStore {
			remedy := "`synthls init` starts one that is kept, and that editors share"
			if config.StoreMode != "" {
				remedy = `change_contract_store_mode = "file" keeps one that editors share`
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "note: in memory mode the change contract, which lists the reviews and tests that edits still need, ends with the process;", remedy)
		}
		a.FollowUpdate(cmd.Context())
		return use(a)
	})
}

func contractStatusCommand(g *globals) *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:   "status",
		Short: "Say whether the next mutation would be admitted",
		Long: "Say whether the next mutation would be admitted, and count what is owed.\n" +
			"The exit status is 1 only if the data directory cannot be used.",
		Example: "  synthls contract status",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.withContract(cmd, func(a *app.App) error {
				status := a.CurrentContractStatus(cmd.Context())
				err := out.print(status, func(w io.Writer) {
					contracttext.Status(w, status.Status, status.Mode)
					if status.Gated == "no" {
						fmt.Fprintln(w, "commits are not gated; `synthls init --hook` installs the hooks")
					} else if status.PushesUngated {
						fmt.Fprintln(w, "pushes are not gated; `synthls init --hook` installs the hook, or says what to add to yours")
					}
				})
				if err == nil && status.Faulty {
					return errFindings
				}
				return err
			})
		},
	})
}

func contractObligationsCommand(g *globals) *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:     "obligations",
		Short:   "List what the session's changes leave to do",
		Example: "  synthls contract obligations --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.withContract(cmd, func(a *app.App) error {
				list, err := a.Obligations(cmd.Context())
				if err != nil {
					return err
				}
				return out.print(list, func(w io.Writer) { contracttext.Obligations(w, list, "no obligations") })
			})
		},
	})
}

func contractPreflightCommand(g *globals) *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:     "preflight",
		Short:   "List changed paths and the commands that would validate them; run nothing",
		Example: "  synthls contract preflight",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.withContract(cmd, func(a *app.App) error {
				report, err := a.Preflight(cmd.Context())
				if err != nil {
					return err
				}
				return out.print(report, func(w io.Writer) { contracttext.Preflight(w, report) })
			})
		},
	})
}

func contractRerunCommand(g *globals) *cobra.Command {
	var out printer
	var options contract.RerunOptions
	var staged bool
	var commit string
	command := &cobra.Command{
		Use:   "rerun [ID]",
		Short: "Run the pending validations, or the one with an ID",
		Long: "Run the commands of each surface with a pending validation, at the workspace root and with your rights.\n" +
			"This also approves the configured commands, so that the gate may run them.\n" +
			"The exit status is 1 while any validation is failed or pending.",
		Example: "  synthls contract rerun\n  synthls contract rerun --again --timeout 30m\n  synthls contract rerun --staged",
		Args:    someIDs(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Only = firstOf(args)
			if options.Timeout <= 0 {
				return usagef("--timeout must be positive")
			}
			ofCommit := staged || commit != ""
			if ofCommit && options.Only != "" {
				return usagef("an ID is that of a validation of the disk, so it goes with neither --staged nor --commit")
			}
			options.Progress = announcer(cmd)
			return g.withContract(cmd, func(a *app.App) (err error) {
				var report contract.RerunReport
				if ofCommit {
					report, err = a.RerunCommit(cmd.Context(), commit, options)
				} else {
					report, err = a.Rerun(cmd.Context(), options)
				}
				if err != nil {
					return err
				}
				if err = out.print(report, func(w io.Writer) { contracttext.Rerun(w, report) }); err == nil && !report.Passed {
					return errFindings
				}
				return err
			})
		},
	}
	command.Flags().BoolVar(&options.Again, "again", false, "make a new attempt at validations that have failed")
	command.Flags().DurationVar(&options.Timeout, "timeout", surface.DefaultTimeout, "stop a command after `TIME`")
	command.Flags().BoolVar(&staged, "staged", false, "validate the staged files instead of the disk")
	command.Flags().StringVar(&commit, "commit", "", "validate the files of the commit `REVISION` instead of the disk")
	command.MarkFlagsMutuallyExclusive("staged", "commit")
	return out.register(command)
}

// announcer names each validation command as it starts.
func announcer(cmd *cobra.Command) func(command []string) {
	return func(command []string) { fmt.Fprintln(cmd.ErrOrStderr(), "running", shell.Brief(command)) }
}

func contractReconcileCommand(g *globals) *cobra.Command {
	var out printer
	var newLedger bool
	command := &cobra.Command{
		Use:     "reconcile",
		Short:   "Commit pending tickets and clear storage faults; write no file",
		Example: "  synthls contract reconcile\n  synthls contract reconcile --new-ledger",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.withContract(cmd, func(a *app.App) error {
				done, err := a.Reconcile(cmd.Context(), newLedger)
				if err != nil {
					return err
				}
				for _, note := range done.Notes {
					fmt.Fprintln(cmd.ErrOrStderr(), note)
				}
				return out.print(done, func(w io.Writer) {
					contracttext.Reconciled(w, done.Reconciliation, newLedger)
					fmt.Fprintln(w, done.Message)
				})
			})
		},
	}
	command.Flags().BoolVar(&newLedger, "new-ledger", false,
		"set aside a ledger that is damaged, gone or too new, and open a review of the whole workspace")
	return out.register(command)
}

func contractExecCommand(g *globals) *cobra.Command {
	var out printer
	command := &cobra.Command{
		Use:   "exec -- COMMAND [ARGUMENT...]",
		Short: "Run a command under a ticket, and record what it changes",
		Long: "Run a command under a ticket for the whole workspace, and record the files that it changes.\n" +
			"The exit status is the command's own. With --json its output goes to stderr.",
		Example: "  synthls contract exec -- go generate ./...",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := app.ExecRequest{Args: args, Stdin: cmd.InOrStdin(), Stdout: os.Stdout, Stderr: os.Stderr}
			if out.asJSON {
				request.Stdout = request.Stderr
			}
			return g.withContract(cmd, func(a *app.App) error {
				result, err := a.Exec(cmd.Context(), request)
				if err != nil {
					return err
				}
				err = out.print(result, func(io.Writer) { // stdout is the command's
					if result.Changed != nil {
						contracttext.Executed(cmd.ErrOrStderr(), result.Changed)
					}
					fmt.Fprintln(cmd.ErrOrStderr(), result.Message)
				})
				if err == nil && result.ExitStatus != 0 {
					return exitCode(result.ExitStatus)
				}
				return err
			})
		},
	}
	command.Flags().SetInterspersed(false)
	return out.register(command)
}
