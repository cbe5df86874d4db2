// The live picture of a model. This side fetches the graph; webview/picture.ts draws it.
import { posix } from 'node:path';
import * as vscode from 'vscode';
import { isServed } from './files';
import type { PictureContent, PictureRequest, PictureState } from './protocol';
import { type Server, messageOf } from './server';
import { track } from './work';

const viewType = 'synthls.model';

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

/** One panel, which follows whichever file of a contract is active. The server says when it is out of date. */
class Picture {
  private isDisposed = false;
  private drawings = Promise.resolve();
  private isDue = false;
  /** What the webview was last given, so that it is not laid out again for nothing. */
  private posted = '';

  constructor(private readonly server: Server, readonly panel: vscode.WebviewPanel, assets: vscode.Uri, private subject: vscode.Uri) {
    let { state } = server;
    const listeners = [
      panel.webview.onDidReceiveMessage((request: PictureRequest) => this.answer(request)),
      vscode.window.onDidChangeActiveTextEditor((editor) => editor && track(this.follow(editor.document))),
      server.onDidChangeContract((uris) => uris.includes(this.subject.toString()) && this.redraw()),
      server.onDidChange(() => {
        const before = state;
        state = server.state;
        return state !== before && this.redraw();
      }),
    ];
    panel.onDidDispose(() => {
      this.isDisposed = true;
      vscode.Disposable.from(...listeners).dispose();
    });
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = page(panel.webview, assets);
  }

  private async answer(request: PictureRequest): Promise<void> {
    switch (request.kind) {
      case 'reveal':
        return reveal(vscode.Uri.parse(request.uri), request.line);
      case 'showPending':
        return vscode.commands.executeCommand('synthls.modelDiff', this.subject);
      case 'ready':
        this.posted = '';
        return this.redraw();
    }
  }

  /** Turns to a Modality file, and to another file, such as one of tests, if it has a model to show. */
  private async follow(document: vscode.TextDocument): Promise<void> {
    const hasPicture = isServed(document) && (document.languageId === 'modality' || (await this.fetch(document.uri)).models.length > 0);
    if (hasPicture && vscode.window.activeTextEditor?.document === document) {
      this.subject = document.uri;
      await this.redraw();
    }
  }

  private async fetch(uri: vscode.Uri): Promise<PictureContent> {
    const subject = uri.toString();
    try {
      return { ...(await this.server.request<PictureContent>('synthls/modelGraph', { uri: subject })), subject };
    } catch (error) {
      return { models: [], failure: messageOf(error), subject };
    }
  }

  /** Draws after the drawing under way, once for all the calls until then. */
  private redraw(): Promise<void> {
    if (!this.isDue) {
      this.isDue = true;
      this.drawings = track(this.drawings.then(() => this.draw()));
    }
    return this.drawings;
  }

  private async draw(): Promise<void> {
    this.isDue = false;
    const content = await this.fetch(this.subject);
    if (!this.isDisposed && JSON.stringify(content) !== this.posted) {
      this.posted = JSON.stringify(content);
      this.panel.title = `Model: ${posix.basename(this.subject.path)}`;
      void this.panel.webview.postMessage(content);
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
  const adopt = (panel: vscode.WebviewPanel, subject: vscode.Uri) => {
    picture?.panel.dispose();
    picture = new Picture(server, panel, vscode.Uri.joinPath(extensionUri, 'out'), subject);
    panel.onDidDispose(() => (picture = undefined));
  };
  return vscode.Disposable.from(
    vscode.commands.registerTextEditorCommand('synthls.showModel', ({ document }) => {
      if (picture) {
        picture.panel.reveal(undefined, true);
      } else {
        adopt(vscode.window.createWebviewPanel(viewType, 'Model', { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true }), document.uri);
      }
    }),
    vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel(panel, state: PictureState | undefined) {
        if (state) {
          adopt(panel, vscode.Uri.parse(state.subject));
        } else {
          panel.dispose(); // It was never drawn.
        }
        return Promise.resolve();
      },
    }),
  );
}
