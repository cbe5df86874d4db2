// An extension for the tests alone. It runs their functions beside synthls, so that they can await the editor's commands.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { runInThisContext } from 'node:vm';
import * as vscode from 'vscode';

/** A function as its source text, with the arguments that follow the API of VS Code. */
export interface Call {
  id: number;
  source: string;
  args: unknown[];
}

export interface Reply {
  id: number;
  result?: unknown;
  error?: string;
}

async function answer({ id, source, args }: Call): Promise<Reply> {
  try {
    const run = runInThisContext(`(${source})`) as (...args: unknown[]) => unknown;
    return { id, result: await run(vscode, ...args) };
  } catch (error) {
    return { id, error: String(error) };
  }
}

export function activate(): void {
  const socket = connect(String(process.env.SYNTHLS_DRIVER_SOCKET));
  createInterface(socket).on('line', (line) => {
    void answer(JSON.parse(line) as Call).then((reply) => socket.write(`${JSON.stringify(reply)}\n`));
  });
}
