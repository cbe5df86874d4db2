// The shapes of the server's own messages and command results.

type Range = Record<'start' | 'end', { line: number; character: number }>;

/** The notification synthls/readiness, and the result of synthls.contract.status. */
export interface Readiness {
  root: string;
  ready: boolean;
  saves: 'guarded' | 'refused' | 'unguarded';
  message: string;
  pending_obligations: number;
  failed_validations: number;
  /** False while there is no contract, so that what is owed is not known. */
  active: boolean;
  /** Whether the contract outlives the server. */
  kept: boolean;
  guards: 'all' | 'served';
  can_init: boolean;
  /** Whether a hook has git run the gate. It is empty outside a repository. */
  gated: 'yes' | 'no' | '';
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
  hook?: boolean;
  refs?: string[];
  command_line?: string;
  candidate?: string;
  report_path?: string;
  staged?: boolean;
  new_ledger?: boolean;
  quiet?: boolean;
}

export interface Proposal {
  id: string;
  status: 'ready_for_human' | 'accepted' | 'applied' | 'rejected' | 'superseded' | 'held' | 'conflicted';
  spec_id: string;
  selected: string;
  summary: string;
  created_at: string;
}

/** The result of synthls.proposal.diff or synthls.contract.diff. That of a validation has its output and no files. */
export interface Diff {
  proposal_id?: string;
  id?: string;
  files?: { path: string; before: string; after: string; deleted?: boolean; note?: string; summary?: string }[];
  output?: string;
}

/** The result of synthls.refs, with the command that seems to run the project's tests. */
export interface Branches {
  refs: { name: string; subject: string }[];
  command_line?: string;
}

/** The result of synthls.compare or synthls.pick. */
export interface Comparison {
  selected?: string;
  proposal_id?: string;
  report_path: string;
  /** The candidates that can be picked, the best first. */
  choices?: { candidate: string; result: string; why?: string }[];
}

/** A command of the server, with all of its argument but the URI. */
export interface Remedy {
  title: string;
  command: string;
  arguments?: CommandArgument;
}

/** Something that would stop a commit, in the result of synthls.contract.gate. */
export interface Blocker {
  kind: 'review' | 'validation' | 'unreserved_write' | 'staged' | 'ticket' | 'contract';
  id?: string;
  target: string;
  explanation: string;
  failed?: boolean;
  /** Marks a validation of the staged files. */
  staged?: boolean;
  /** What settles it, and what shows it. */
  remedy: Remedy;
  view?: Remedy;
}

export interface PlacedMessage {
  message: string;
  range: Range;
}

/** The result of synthls/tests. Its errors are faults of the file, which may hide tests. */
export interface TestsOfFile {
  tests: { id: string; range: Range; outcome: 'passed' | 'failed' | 'undecided'; problems: PlacedMessage[] }[];
  errors: PlacedMessage[];
}

export type Verdict = 'holds' | 'holds_after_first_commit' | 'fails' | 'undecided';

export interface Edge {
  from: string;
  to: string;
  labels: string[];
  line: number;
}

/** A path through a model, as indexes of its edges. */
export interface Run {
  rule: string;
  message: string;
  edges: number[];
  /** The number of each step, if some are left out from the middle. */
  steps?: number[];
}

/** One model in the result of synthls/modelGraph. */
export interface ModelGraph {
  name: string;
  uri: string;
  initial: string;
  states: string[];
  /** The states that the contract's commits have reached. */
  current?: string[];
  edges: Edge[];
  /** A query is a formula that only asks about the model. */
  rules: { rule: string; verdict: Verdict; message?: string; note?: string; binds_at?: string[]; query?: boolean }[];
  counterexamples: Run[];
  /** One for each test. */
  runs?: (Run & { passed?: boolean })[];
  /** The runs that defeat the contract. The rule of each is the code of its finding, and a minor one is no warning. */
  findings?: (Run & { commits: string[]; minor?: boolean })[];
}

/** What the extension gives the picture's webview to show: the result of synthls/modelGraph, or why there is none. */
export interface PictureContent {
  subject: string;
  models: ModelGraph[];
  /** That of the whole contract, if the file is in one, with the reasons why it does not pass. */
  outcome?: 'passed' | 'failed' | 'undecided';
  summary?: string;
  problems?: { message: string; uri?: string; line?: number }[];
  errors?: string[];
  /** What the files change, beyond the contract's log. */
  pending?: string;
  failure?: string;
}

/** What the picture keeps while it is hidden, and across a reload. */
export interface PictureState {
  subject: string;
  model?: number;
  entry?: string;
}

/** What the picture's webview asks of the extension. */
export type PictureRequest = { kind: 'ready' } | { kind: 'showPending' } | { kind: 'reveal'; uri: string; line: number };
