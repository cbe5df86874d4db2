// The shapes of the server's own messages and command results.

/** The notification synthls/readiness, and the result of synthls.contract.status. */
export interface Readiness {
  root: string;
  ready: boolean;
  saves: 'guarded' | 'refused' | 'unguarded';
  message: string;
  pending_obligations: number;
  failed_validations: number;
}

/** The result of synthls/reserve. An admission with a message is a save that goes through unguarded. */
export interface Reservation {
  admitted: boolean;
  message?: string;
}

/** The one argument of every command. */
export interface CommandArgument {
  uri?: string;
  proposal_id?: string;
  id?: string;
  reason?: string;
  all?: boolean;
  again?: boolean;
  quiet?: boolean;
}

export interface Proposal {
  id: string;
  status: 'ready_for_human' | 'accepted' | 'applied' | 'rejected' | 'superseded' | 'held' | 'conflicted';
  spec_id: string;
  selected: string;
  summary: string;
}

export interface ProposalDiff {
  proposal_id: string;
  files: { path: string; before: string; after: string }[];
}

export interface Obligation {
  id: string;
  kind: 'review' | 'validation' | 'unreserved_write';
  status: 'pending' | 'satisfied' | 'failed' | 'waived';
  target: string;
  explanation: string;
}

/** One model in the result of synthls/modelGraph. */
export interface ModelGraph {
  name: string;
  uri: string;
  initial: string;
  states: string[];
  edges: { from: string; to: string; labels: string[]; line: number }[];
  counterexamples: { rule: string; message: string; edges: number[] }[];
}

/** What the extension gives the picture's webview to show. */
export type PictureContent = { models: ModelGraph[] } | { failure: string };

/** What the picture's webview asks of the extension. */
export type PictureRequest = { kind: 'ready' } | { kind: 'reveal'; uri: string; line: number };
