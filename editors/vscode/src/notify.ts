import { Disposable, ProgressLocation, StatusBarAlignment, ThemeColor, commands, window } from 'vscode';
import { type MessageActionItem, MessageType, type ShowMessageRequestParams } from 'vscode-languageclient/node';

export const reconcileButton = { Reconcile: 'synthls.contract.reconcile' };

/** A notification turns `[text](command:…)` into a link, and messages quote file names and users' text. */
export const asText = (message: string) => message.replaceAll('](', ']\u200b(');

/** Shows a message until it is disposed of. Only one of progress can be taken down again; its title may have links. */
export function standingNotice(title: string, message: string): Disposable {
  let end: () => void;
  const ended = new Promise<void>((resolve) => (end = resolve));
  // With a button, VS Code shows the whole text. Cancel only closes the notice.
  void window.withProgress({ location: ProgressLocation.Notification, title: `${title}: ${asText(message)}`, cancellable: true }, () => ended);
  return new Disposable(() => {
    end();
  });
}

/** A notification has room for about this many characters in its row of buttons, or in its one line while it has none. */
const [buttonsWidth, lineWidth] = [24, 55];

/** Puts a question of the server's to the user. */
export async function ask({ type, message, actions = [] }: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  if (actions.map(({ title }) => title).join('  ').length > buttonsWidth) {
    const items = actions.map((action) => ({ label: action.title, action }));
    return (await window.showQuickPick(items, { placeHolder: message }))?.action ?? null;
  }
  // A notification hides after some seconds, while the user is still reading the diff that it asks about.
  const reminder = window.createStatusBarItem('question', StatusBarAlignment.Left);
  Object.assign(reminder, { name: 'synthls', text: '$(question) synthls awaits your answer', command: 'notifications.showList' });
  reminder.backgroundColor = new ThemeColor('statusBarItem.warningBackground');
  reminder.show();
  const isNews = type === MessageType.Info;
  const answer = await (isNews ? window.showInformationMessage(asText(message), ...actions) : window.showWarningMessage(asText(message), ...actions));
  reminder.dispose();
  return answer ?? null;
}

/** Shows a message whose buttons run commands, given by title. */
export function notify(severity: 'error' | 'warning', message: string, buttons: Record<string, string> = {}): void {
  const titles = Object.keys(buttons);
  if (titles.length === 0 && message.length > lineWidth) {
    titles.push('Close');
  }
  const shown =
    severity === 'error'
      ? window.showErrorMessage(asText(message), ...titles)
      : window.showWarningMessage(asText(message), ...titles);
  void shown.then((title) => {
    const command = title && buttons[title];
    return command && commands.executeCommand(command);
  });
}
