// What scenes do and see outside the editor. Paths are relative to the scene's workspace.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Locator } from 'playwright-core';

/** This only turns a hang into a failure: no scene that passes waits it out. */
export const patienceMs = Number(process.env.SYNTHLS_PATIENCE_MS ?? 120_000);

/** Looks again until check stops throwing, for what gives no signal, such as an autosave. A check must change nothing. */
export async function eventually(check: () => unknown): Promise<void> {
  const passes = async () => {
    await check();
    return true;
  };
  if (!(await comesTrue(() => passes().catch(() => false)))) {
    await check();
  }
}

async function comesTrue(holds: () => Promise<boolean>): Promise<boolean> {
  for (let pause = 15, deadline = Date.now() + patienceMs; Date.now() < deadline; pause = Math.min(2 * pause, 60)) {
    if (await holds()) {
      return true;
    }
    await setTimeout(pause);
  }
  return false;
}

/** Waits until an element is on show, and returns it. Playwright's own waits soon look only twice a second. */
export async function shown(element: Locator): Promise<Locator> {
  assert(await comesTrue(() => element.isVisible()), `nothing shows as ${String(element)}`);
  return element;
}

/** Waits until the page holds no such element. */
export async function gone(element: Locator): Promise<void> {
  assert(await comesTrue(async () => (await element.count()) === 0), `${String(element)} has stayed`);
}

/** Returns a file's text. It fails for a missing file, of which no scene could then claim that it lacks some text. */
export const disk = (path: string) => readFileSync(path, 'utf8');

export function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export const expectOnDisk = (path: string, text: string) =>
  eventually(() => {
    assert(disk(path).includes(text), `${path} lacks ${text}:\n${disk(path)}`);
  });

export const shell = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });

export function locate(program: string): string {
  const path = process.env.PATH?.split(delimiter).map((folder) => join(folder, program)).find(existsSync);
  assert(path, `${program} is not on PATH`);
  return path;
}

/** Asks the command line for the open reviews and unreserved writes, as "kind target". */
export function changes(): string[] {
  const { obligations } = JSON.parse(shell('synthls', 'contract', 'obligations', '--json')) as { obligations: Record<'kind' | 'status' | 'target', string>[] };
  const open = obligations.filter(({ kind, status }) => kind !== 'validation' && status === 'pending');
  return open.map(({ kind, target }) => `${kind} ${target}`).sort();
}
