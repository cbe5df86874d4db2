// Which files synthls serves, and which it guards.
import { existsSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { TextDocument, Uri } from 'vscode';

export const configName = '.synthls.toml';

const schemaKey = /"schema"\s*:\s*"(bmo-change-|synthls-(desired-state|evidence))/;
/** Wider than the server's rule, which decides: any bullet, checkbox or emphasis may come first. */
const sourceLine = /^[^a-wyz\n]*(source[^a-z\n]+fact|external[^a-z\n]+assumption)[^a-z:\n]*:/im;
const bundleTitle = '# Modality Synthesis Review Bundle';

/** The search repeats at every edit, so it leaves out logs and data dumps. */
const maxSearched = 1 << 20;

/** The text that gives a file away as one for synthls, by language. */
const telltales = new Map([
  ['json', schemaKey],
  ['jsonc', schemaKey],
  ['plaintext', sourceLine],
  ['markdown', sourceLine],
]);

/** The languages in which a served file can be written. */
export const servedLanguages = ['modality', ...telltales.keys()];

function isPairedSource(path: string): boolean {
  if (!path.endsWith('.txt')) {
    return false;
  }
  const [folder, stem] = [dirname(path), basename(path, '.txt')];
  const rules = [stem, stem.replace(/-source$/, '-rule')];
  if (basename(folder) === 'source') {
    rules.push(join('..', 'rules', stem));
  }
  return rules.some((rule) => existsSync(join(folder, `${rule}.modality`)));
}

function hasTelltale(document: TextDocument): boolean {
  const telltale = telltales.get(document.languageId);
  const length = document.offsetAt(document.lineAt(document.lineCount - 1).range.end);
  return telltale !== undefined && length <= maxSearched && telltale.test(document.getText());
}

/** Returns the workspace root of a file, by the same rule as the server. */
function rootOf(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) {
    return undefined;
  }
  return [configName, '.git'].some((marker) => existsSync(join(folder, marker))) ? folder : rootOf(folder);
}

/** Reports whether the server has diagnostics and language features for the document. */
export function isServed(document: TextDocument): boolean {
  const { scheme, fsPath } = document.uri;
  if (scheme !== 'file' && scheme !== 'untitled') {
    return false;
  }
  return (
    document.languageId === 'modality' ||
    fsPath.endsWith('.synth.json') ||
    document.lineAt(0).text === bundleTitle ||
    (scheme === 'file' && isPairedSource(fsPath)) ||
    hasTelltale(document)
  );
}

/** Reports whether saving the document needs a ticket. */
export function isGuarded(document: TextDocument): boolean {
  const { scheme, fsPath } = document.uri;
  if (scheme !== 'file' || fsPath.split(sep).includes('.git')) {
    return false;
  }
  const root = rootOf(fsPath);
  return (root !== undefined && existsSync(join(root, configName))) || isServed(document);
}

/** Reports whether uri is the folder or lies within it. */
export function contains(folder: Uri, uri: Uri): boolean {
  return join(uri.fsPath, sep).startsWith(join(folder.fsPath, sep));
}
