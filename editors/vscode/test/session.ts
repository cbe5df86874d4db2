// Plays scenes in one window, since a new one costs more than most scenes. Each scene has a workspace of its own.
// `go test ./editors/` supplies one to copy as the current directory, and the package as SYNTHLS_VSIX.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Workbench } from './workbench';
import { shell, write } from './world';

export const code = new Workbench();

const template = process.cwd();
/** The window's first folder, which stays empty. */
const anchor = join(homedir(), 'empty');
/** The window begins with this folder too, so that trusting it covers the workspaces to come. */
const workspaces = join(homedir(), 'workspaces');
const wanted = new RegExp(process.env.SYNTHLS_SCENES ?? '');
/** A window that is past saving would make each later scene wait out its patience. */
const mostFailures = 3;

let window: Promise<void> | undefined;
let played = 0;
let failures = 0;

interface Setting {
  /** Files to commit, besides those of testdata/workspace. */
  files?: Record<string, string>;
  /** What else to do in the workspace before the editor sees it. */
  prepare?: () => void;
  /** Only the first scene can have the window before it is trusted, and it must trust it. */
  untrusted?: boolean;
}

function enterNewWorkspace({ files = {}, prepare }: Setting): void {
  const workspace = join(workspaces, String(++played), 'café project');
  cpSync(template, workspace, { recursive: true });
  process.chdir(workspace);
  for (const [path, text] of Object.entries(files)) {
    write(path, text);
  }
  if (Object.keys(files).length > 0) {
    shell('git', 'add', '.');
    shell('git', 'commit', '--message=Prepare');
  }
  prepare?.();
}

async function showWorkspace({ untrusted }: Setting): Promise<void> {
  assert(process.env.SYNTHLS_VSIX, 'run this through `go test ./editors/`');
  mkdirSync(anchor, { recursive: true });
  await (window ??= code.start(process.env.SYNTHLS_VSIX, [anchor, workspaces], { trusted: !untrusted }));
  if (!untrusted) {
    await code.tidy();
    await code.showFolders('.');
  }
}

/** Plays a scene, with its workspace as the current directory. */
export function scene(name: string, setting: Setting, play: () => Promise<void>): void {
  test(name, { skip: !wanted.test(name) }, async (t) => {
    assert(failures < mostFailures, 'not played, since earlier scenes failed');
    try {
      enterNewWorkspace(setting);
      await showWorkspace(setting);
      await play();
    } catch (error) {
      failures++;
      await code.screenshot(`failure-${failures}`);
      t.diagnostic(await code.page.locator('body').innerText());
      throw error;
    }
  });
}

after(() => code.stop());
