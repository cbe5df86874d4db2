package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/contracttext"
	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
)

var obligationID = lazy.Regexp(`^(ob-\d+|staged-[0-9a-f]{10})$`)

func contractDiffCommand(g *globals) *cobra.Command {
	var out printer
	var staged bool
	command := &cobra.Command{
		Use:   "diff [ID | PATH]",
		Short: "Show what has changed since it was last reviewed",
		Long: "Show what has changed since it was last reviewed: in all files, under one path, or for one review.\n" +
			"Given the ID of a validation, show the output of its last run.",
		Example: "  synthls contract diff\n  synthls contract diff ob-1\n  synthls contract diff src\n  synthls contract diff --staged",
		Args:    someIDs(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, path := firstOf(args), ""
			if id != "" && !obligationID().MatchString(id) {
				id, path = "", app.FromCurrentFolder(id)
			}
			return g.withContract(cmd, func(a *app.App) error {
				diff, err := a.DiffReviews(cmd.Context(), id, path, staged)
				if err != nil {
					return err
				}
				if _, err := os.Lstat(path); path != "" && len(diff.Files) == 0 && err != nil {
					return fmt.Errorf("%s is neither an obligation's ID nor a path in the workspace", args[0])
				}
				return out.print(diff, func(w io.Writer) { printVerbatim(w, contracttext.Diff(diff)) })
			})
		},
	}
	command.Flags().BoolVar(&staged, "staged", false, "show the staged changes that are owed a review, instead of the disk's")
	return out.register(command)
}

func contractReviewCommand(g *globals) *cobra.Command {
	var out printer
	var all, staged bool
	command := &cobra.Command{
		Use:   "review [ID... | --all | --staged]",
		Short: "Read changes, or record that you have",
		Long: "On a terminal, show each change that is owed a review, and ask about it.\n" +
			"With IDs or --all, or with --staged outside a terminal, record that you have read them without asking.",
		Example: "  synthls contract review\n  synthls contract review ob-1\n  synthls contract review --all",
		RunE: func(cmd *cobra.Command, ids []string) error {
			asks := len(ids) == 0 && !all && !out.asJSON && stdout.isTerminal() && term.IsTerminal(int(os.Stdin.Fd()))
			switch {
			case len(ids) > 0 && all:
				return usagef("name the obligations that you have reviewed, or pass --all, but not both")
			case len(ids) == 0 && !all && !staged && !asks:
				return usagef("there is no terminal to ask on; read `synthls contract diff`, then name the obligations that you have reviewed, or pass --all")
			}
			return g.withContract(cmd, func(a *app.App) (err error) {
				var list contract.ObligationList
				switch {
				case asks:
					return reviewInTurn(cmd, a, staged)
				case len(ids) > 0:
					list, err = a.Review(cmd.Context(), ids...)
				case staged:
					list, err = a.ReviewStaged(cmd.Context())
				default:
					list, err = a.ReviewAll(cmd.Context())
				}
				if err != nil {
					return err
				}
				return out.print(list, func(w io.Writer) { contracttext.Reviewed(w, list) })
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, "satisfy every pending review and unreserved write")
	command.Flags().BoolVar(&staged, "staged", false, "review only what is staged")
	return out.register(command)
}

// reviewInTurn shows each diff and asks. The exit status is 1 if any is left.
func reviewInTurn(cmd *cobra.Command, a *app.App, stagedOnly bool) error {
	w, replies := cmd.OutOrStdout(), make(chan string)
	go func() { // A read cannot be interrupted, and a signal must end the command.
		defer close(replies)
		for lines := bufio.NewScanner(cmd.InOrStdin()); lines.Scan(); {
			replies <- strings.ToLower(strings.TrimSpace(lines.Text()))
		}
	}()
	accepted, left, err := a.ReviewInTurn(cmd.Context(), stagedOnly, func(diff contract.Diff) app.Answer {
		fmt.Fprint(w, contracttext.Diff(diff))
		for {
			fmt.Fprint(w, "Mark this as reviewed? [y]es, [n]o, [q]uit: ")
			select {
			case <-cmd.Context().Done():
				return app.Quit
			case reply, open := <-replies:
				switch {
				case reply == "y" || reply == "yes":
					return app.Accept
				case reply == "n" || reply == "no":
					return app.Skip
				case reply == "q" || reply == "quit" || !open:
					return app.Quit
				}
			}
		}
	})
	switch {
	case err != nil:
		return err
	case accepted+left == 0:
		fmt.Fprintln(w, "nothing to review")
	case left == 0:
		fmt.Fprintf(w, "reviewed %s\n", english.Count(accepted, "change"))
	default:
		fmt.Fprintf(w, "reviewed %s, and left %d\n", english.Count(accepted, "change"), left)
		return errFindings
	}
	return nil
}

func contractWaiveCommand(g *globals) *cobra.Command {
	var out printer
	var reason string
	command := &cobra.Command{
		Use:     "waive ID --reason TEXT",
		Short:   "Close an obligation without satisfying it",
		Example: `  synthls contract waive ob-2 --reason "only comments changed"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if strings.TrimSpace(reason) == "" {
				return usagef("a waiver needs a reason; pass --reason")
			}
			return g.withContract(cmd, func(a *app.App) error {
				list, err := a.Waive(cmd.Context(), args[0], reason)
				if err != nil {
					return err
				}
				return out.print(list, func(w io.Writer) { contracttext.Obligations(w, list, "") })
			})
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "keep `TEXT` with the obligation")
	return out.register(command)
}
