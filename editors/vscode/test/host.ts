// Starts code-server with the packaged extension and the driver, and opens its window in Chromium.
import assert from 'node:assert/strict';
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { type Socket, createServer } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { type Browser, type Page, chromium } from 'playwright-core';
import type * as VSCode from 'vscode';
import type { Call, Reply } from './driver';
import { locate, patienceMs, shell, write } from './world';

/** These keep the editor off the network and its first-run pages away, and save work. Editing is at its defaults. */
const quietSettings = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'workbench.enableExperiments': false,
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'breadcrumbs.enabled': false,
  'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden', // It holds only the chat.
  'remote.autoForwardPorts': false,
  'remote.autoForwardPortsSource': 'output', // Otherwise every process of the machine is searched for ports.
  'security.workspace.trust.startupPrompt': 'never',
  'git.enabled': false,
  'files.autoSave': 'off', // As on the desktop. Some scenes turn it on, as it is in a browser.
};

/** VS Code's own extensions for the kinds of file that scenes open. JSON's and Markdown's compete with ours, as they do for users. */
const builtIns = ['json', 'json-language-features', 'markdown-basics', 'markdown-language-features', 'go', 'diff', 'theme-defaults', 'theme-seti'];

/**
 * Runs in the page. In a browser, VS Code takes each message from its extensions as a Blob and reads that back through
 * the browser's main process, which costs more than all that the message asks for. This hands the bytes over directly.
 */
const readMessagesDirectly = `
  WebSocket = class extends WebSocket {
    constructor(...args) { super(...args); this.binaryType = 'arraybuffer'; }
  };
  FileReader = class extends FileReader {
    readAsArrayBuffer(result) {
      if (result instanceof Blob) super.readAsArrayBuffer(result);
      else queueMicrotask(() => this.onload({ target: { result } }));
    }
  };`;

const driverManifest = {
  name: 'driver',
  publisher: 'synthls',
  version: '0.0.0',
  engines: { vscode: '^1.100.0' },
  main: 'driver.js',
  activationEvents: ['*'],
  extensionKind: ['workspace'],
  capabilities: { untrustedWorkspaces: { supported: true } },
};

/** A window takes far longer to load than anything else takes to happen. */
const loadingMs = 5 * patienceMs;

async function addressOf(server: ChildProcess): Promise<string> {
  assert(server.stdout);
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) {
      server.stdout.resume();
      return address;
    }
  }
  throw new Error('code-server ended before it listened');
}

const codeServer = async (...args: string[]) => (await promisify(execFile)('code-server', args)).stdout;

async function linkBuiltIns(folder: string): Promise<void> {
  const json = (await codeServer('--locate-extension', 'vscode.json')).trim().replace(/.*\n/s, ''); // A log may come first.
  mkdirSync(folder, { recursive: true });
  for (const name of builtIns) {
    symlinkSync(join(dirname(json), name), join(folder, name));
  }
}

export class Host {
  readonly data = mkdtempSync(join(homedir(), 'code-'));
  page!: Page;
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  private readonly listener = createServer();
  private readonly replies = new EventEmitter();
  private driver: Socket | undefined;
  private calls = 0;

  /** Installs the extension, and opens a window on folders. */
  async start(vsix: string, folders: string[], { trusted }: { trusted: boolean }): Promise<void> {
    const [extensions, workspace] = [join(this.data, 'extensions'), join(this.data, 'scenes.code-workspace')];
    write(workspace, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
    write(join(this.data, 'User', 'settings.json'), JSON.stringify(quietSettings));
    write(join(extensions, 'driver', 'package.json'), JSON.stringify(driverManifest));
    cpSync(join(__dirname, 'driver.js'), join(extensions, 'driver', 'driver.js'));
    this.listener.listen((process.env.SYNTHLS_DRIVER_SOCKET = join(this.data, 'driver')));
    process.env.EXTENSIONS_GALLERY = '{}';
    // Under an older Node.js than the one installed beside it, code-server starts but runs no extension.
    process.env.PATH = [dirname(locate('code-server')), process.env.PATH].join(delimiter);

    const places = ['--user-data-dir', this.data, '--extensions-dir', extensions];
    const offline = ['--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    const fewBuiltIns = join(this.data, 'built-in');
    const install = async () => {
      await linkBuiltIns(fewBuiltIns);
      await codeServer(...places, '--install-extension', vsix);
    };
    const trust = trusted ? ['--disable-workspace-trust'] : [];
    this.server = spawn('code-server', [...places, ...offline, ...trust, '--builtin-extensions-dir', fewBuiltIns, '--auth', 'none'], {
      detached: true, // Its own process group, to be ended whole.
      stdio: ['ignore', 'pipe', 'ignore'],
      env: { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'uncompressed.js'))}` },
    });
    const [origin] = await Promise.all([addressOf(this.server), install(), this.openBrowser()]);
    await this.awaitNewDriver(() => this.page.goto(`${origin}?workspace=${encodeURIComponent(workspace)}`, { timeout: loadingMs }));
  }

  private async openBrowser(): Promise<void> {
    this.browser = await chromium.launch({
      executablePath: locate('chromium-headless-shell'),
      args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 720 } });
    this.page.setDefaultTimeout(patienceMs);
    await this.page.addInitScript(readMessagesDirectly);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    this.driver?.destroy();
    this.listener.close();
    if (this.server?.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid, 'SIGKILL');
      await once(this.server, 'exit');
    }
  }

  /** Does something that starts the extensions anew, and waits until they run. */
  async awaitNewDriver(act: () => Promise<unknown>): Promise<void> {
    const [[socket]] = await Promise.all([once(this.listener, 'connection', { signal: AbortSignal.timeout(loadingMs) }) as Promise<[Socket]>, act()]);
    // With no graphics card, a bar that moves for as long as saves are blocked takes most of a core.
    await this.page.addStyleTag({ content: '.progress-bit, .codicon-modifier-spin { animation: none !important; }' });
    if (!process.env.SYNTHLS_SCREENSHOTS) {
      await this.page.addStyleTag({ content: 'body { opacity: 0; }' }); // All is laid out and can be clicked, but no pixel is painted.
    }
    this.driver?.destroy();
    this.driver = socket;
    createInterface(socket)
      .on('error', () => socket.destroy()) // The end of a window resets it.
      .on('line', (line) => {
        const reply = JSON.parse(line) as Reply;
        this.replies.emit(String(reply.id), reply);
      });
  }

  /** Runs a function among the extensions. It can use nothing but its arguments, which go as JSON, as does its result. */
  async evaluate<Args extends unknown[], Result>(run: (vscode: typeof VSCode, ...args: Args) => Result, ...args: Args): Promise<Awaited<Result>> {
    const call: Call = { id: ++this.calls, source: run.toString(), args };
    assert(this.driver, 'the window is not open');
    this.driver.write(`${JSON.stringify(call)}\n`);
    const [reply] = (await once(this.replies, String(call.id), { signal: AbortSignal.timeout(patienceMs) }).catch(() => {
      throw new Error(`no answer to ${call.source} with ${JSON.stringify(args)}`);
    })) as [Reply];
    assert.equal(reply.error, undefined);
    return reply.result as Awaited<Result>;
  }

  /** Returns the process id of the synthls that this window's extension started. */
  async serverPid(): Promise<number> {
    return Number(shell('pgrep', '-P', String(await this.evaluate(() => process.pid)), '-x', 'synthls'));
  }
}
