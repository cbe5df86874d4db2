// Which files synthls serves, and which it guards.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, extname, join, parse, sep } from 'node:path';
import { type TextDocument, workspace } from 'vscode';

export const configName = '.synthls.toml';

/** The files that are served for their name alone. */
export const servedByName = '**/*.{modality,MODALITY,Modality,synth.json}';

const schemaKey = /"schema"\s*:\s*"(bmo-change-|synthls-(desired-state|evidence|tests))/;
/** What may come before a keyword: any bullet, number, letter, checkbox or emphasis. */
const lead = String.raw`^(?:[^a-z\n]|(?:[a-z]|[ivxl]{2,}|clause|requirement|rule|article|section|item|strong|em)(?![a-z]))*`;
/** Wider than the server's rule, which decides. */
export const sourceLine = new RegExp(String.raw`${lead}(source[^a-z\n]+facts?|external[^a-z\n]+assumptions?)(<\/[a-z]+|[^a-z:\n])*:`, 'im');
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

/** Returns a folder's entries in lower case, as files pair in any. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => name.toLowerCase());
  } catch {
    return []; // A folder that cannot be read pairs nothing.
  }
}

/** Returns the nearest folder named source that holds a plain or Markdown text. */
function sourceFolderOf(path: string): string | undefined {
  return /^.*[\\/]source(?=[\\/].*\.(txt|md|markdown)$)/i.exec(path)?.[0];
}

const isPlainText = (path: string) => extname(path).toLowerCase() === '.txt';

function isPairedSource(path: string): boolean {
  const stem = parse(path).name.toLowerCase();
  const rules = [stem, stem.replace(/-source$/, '-rule')].map((name) => `${name}.modality`);
  const hasRule = (folder: string) => namesIn(folder).some((name) => rules.includes(name));
  const source = sourceFolderOf(path);
  if (source && (namesIn(dirname(source)).includes('rules') || hasRule(dirname(source)))) {
    return true;
  }
  return isPlainText(path) && hasRule(dirname(path));
}

/** A contract's tests are served whatever their text, so that an empty file or a misspelt schema is not passed over. */
function isTestFileOfContract(path: string): boolean {
  const contract = /^(.*)[\\/]tests[\\/]/i.exec(path)?.[1] ?? dirname(path);
  return /\.test\.json$/i.test(path) && namesIn(contract).some((name) => ['model', 'rules'].includes(name) || name.endsWith('.modality'));
}

const isSmall = (document: TextDocument) => document.offsetAt(document.lineAt(document.lineCount - 1).range.end) <= maxSearched;

function hasTelltale(document: TextDocument): boolean {
  const telltale = telltales.get(document.languageId);
  return telltale !== undefined && isSmall(document) && telltale.test(document.getText());
}

/** Returns the workspace root of a file, by the same rule as the server. */
export function rootOf(path: string): string | undefined {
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
    basename(fsPath).endsWith('.synth.json') ||
    document.lineAt(0).text === bundleTitle ||
    (scheme === 'file' && (isPairedSource(fsPath) || isTestFileOfContract(fsPath))) ||
    hasTelltale(document)
  );
}

/** Reports whether a rule file that is written later could make the document its source text. */
export function mayBecomeSource(document: TextDocument): boolean {
  const { uri } = document;
  const isCandidate = isPlainText(uri.fsPath) || sourceFolderOf(uri.fsPath) !== undefined;
  return isCandidate && workspace.getWorkspaceFolder(uri) !== undefined && isSmall(document);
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

/** Reports whether path is the folder or lies within it. */
export function contains(folder: string, path: string): boolean {
  return (path + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
