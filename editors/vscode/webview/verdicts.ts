// What the picture says of a contract, its rules, its tests and what defeats it.
import type { ModelGraph, PictureContent, Run, Verdict } from '../src/protocol';

export type Tone = 'error' | 'fails' | 'undecided' | 'holds' | 'neutral';

/** One line of the list under the drawing. Choosing it shows its message, and its edges in the drawing. */
export interface Entry {
  key: string;
  title: string;
  tone: Tone;
  message: string;
  trace: Step[];
  /** The commits of a run that defeats the contract, in words. */
  commits?: string[];
}

export interface Step {
  number: number;
  edge: number;
}

const traceOf = (run: Run | undefined): Step[] => run?.edges.map((edge, i) => ({ edge, number: run.steps?.[i] ?? i + 1 })) ?? [];

export const marks: Record<Tone, string> = { error: '⚠', fails: '✗', undecided: '?', holds: '✓', neutral: '▸' };

const tones: Record<Verdict, Tone> = { fails: 'fails', undecided: 'undecided', holds: 'holds', holds_after_first_commit: 'holds' };
const words: Record<Verdict, string> = { fails: 'fails', undecided: 'is undecided', holds: 'holds', holds_after_first_commit: 'holds' };
const order: Tone[] = ['fails', 'undecided', 'holds', 'neutral'];

export const needsAttention = ({ tone }: Entry) => tone === 'fails' || tone === 'undecided';

/** Lists what needs attention first. */
export function entriesOf({ rules, counterexamples, runs = [], findings = [] }: ModelGraph): Entry[] {
  const failures = new Map(counterexamples.map((run) => [run.rule, run]));
  const entries = [
    ...rules.map(({ rule, verdict, message, note, binds_at = [], query }): Entry => {
      const title = `${query ? 'formula: ' : ''}${rule} ${words[verdict]}`;
      const binding = binds_at.length > 0 && `It binds at ${binds_at.join(', ')}.`;
      const said = [message, note, binding].filter(Boolean).join('\n');
      return { key: `rule ${rule}`, title, tone: query ? 'neutral' : tones[verdict], message: said, trace: traceOf(failures.get(rule)) };
    }),
    ...runs.map((run): Entry => {
      const title = `test: ${run.rule} ${run.passed ? 'passes' : 'fails'}`;
      return { key: `test ${run.rule}`, title, tone: run.passed ? 'holds' : 'fails', message: run.message, trace: traceOf(run) };
    }),
    ...findings.map((run): Entry => {
      const title = `${run.rule}: ${run.message}`;
      return { key: `finding ${title}`, title, tone: run.minor ? 'neutral' : 'fails', message: run.message, trace: traceOf(run), commits: run.commits };
    }),
  ];
  return entries.toSorted((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
}

/** Says how the whole contract stands, as the server judges it. It is green only if it passes and nothing defeats it. */
export function headline({ models, outcome, errors = [], failure }: PictureContent): { tone: Tone; text: string } {
  const isDefeated = models.some(({ findings }) => findings?.some(({ minor }) => !minor));
  if (failure !== undefined || errors.length > 0) {
    return { tone: 'error', text: 'Error: not fully checked' };
  }
  switch (outcome) {
    case undefined:
      return { tone: 'neutral', text: 'No contract' };
    case 'passed':
      return isDefeated ? { tone: 'fails', text: 'The rules hold, but see the findings' } : { tone: 'holds', text: 'The contract passes' };
    case 'failed':
      return { tone: 'fails', text: 'The contract does not pass' };
    case 'undecided':
      return { tone: 'undecided', text: 'The contract is undecided' };
  }
}
