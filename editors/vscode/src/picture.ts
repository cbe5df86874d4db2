// The live picture of a model. This side fetches the graph; webview/picture.ts draws it.
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { PictureContent, PictureRequest } from './protocol';
import { type Server, messageOf } from './server';

const typingPauseMs = 200;

function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource} 'wasm-unsafe-eval'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${asset('picture.css')}">
</head>
<body><main></main><script src="${asset('picture.js')}"></script></body>
</html>`;
}

/** One panel, which follows whichever Modality file is active. */
class Picture {
  readonly panel: vscode.WebviewPanel;
  private timer: NodeJS.Timeout | undefined;
  private requests = 0;

  constructor(private readonly server: Server, assets: vscode.Uri, private subject: vscode.Uri) {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.panel = vscode.window.createWebviewPanel('synthls.model', 'Model', place, {
      enableScripts: true,
      localResourceRoots: [assets],
    });
    const listeners = [
      this.panel.webview.onDidReceiveMessage((request: PictureRequest) =>
        request.kind === 'ready' ? this.draw() : reveal(vscode.Uri.parse(request.uri), request.line),
      ),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor?.document.languageId === 'modality') {
          this.subject = editor.document.uri;
          this.drawSoon();
        }
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.languageId === 'modality') {
          this.drawSoon();
        }
      }),
      server.onDidChange(() => {
        this.drawSoon(); // A command or a checkout may have changed a paired file on disk.
      }),
    ];
    this.panel.onDidDispose(() => {
      clearTimeout(this.timer);
      this.requests++;
      vscode.Disposable.from(...listeners).dispose();
    });
    this.panel.webview.html = page(this.panel.webview, assets);
  }

  private drawSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.draw(), typingPauseMs);
  }

  private async draw(): Promise<void> {
    const request = ++this.requests;
    const content = await this.server
      .request<PictureContent>('synthls/modelGraph', { uri: this.subject.toString() })
      .catch((error: unknown) => ({ failure: messageOf(error) }));
    if (request === this.requests) {
      this.panel.title = `Model: ${posix.basename(this.subject.path)}`;
      await this.panel.webview.postMessage(content);
    }
  }
}

async function reveal(uri: vscode.Uri, line: number): Promise<void> {
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document.uri.toString() === uri.toString());
  const viewColumn = shown?.viewColumn ?? vscode.ViewColumn.One;
  await vscode.window.showTextDocument(uri, { viewColumn, selection: new vscode.Range(line - 1, 0, line - 1, 0) });
}

export function registerPicture(server: Server, extensionUri: vscode.Uri): vscode.Disposable {
  let picture: Picture | undefined;
  return vscode.commands.registerTextEditorCommand('synthls.showModel', ({ document }) => {
    if (picture) {
      picture.panel.reveal(undefined, true);
      return;
    }
    picture = new Picture(server, vscode.Uri.joinPath(extensionUri, 'out'), document.uri);
    picture.panel.onDidDispose(() => (picture = undefined));
  });
}
