// A window that the user has not yet trusted.
import assert from 'node:assert/strict';
import { code, scene } from '../session';

scene('trust: without it there are diagnostics, also of closed files, and nothing runs', { untrusted: true }, async () => {
  await code.status('restricted');
  await code.command('workbench.panel.markers.view.focus');
  await code.see('.markers-panel .monaco-list-row', 'escrow.modality');
  await code.open('escrow.modality');
  await code.see('.squiggly-error');
  await code.open('retry.synth.json');
  await code.see('.codelens-decoration', /inspect/i);
  assert.equal(await code.page.locator('.codelens-decoration', { hasText: /run/i }).count(), 0);

  await (await code.status('restricted')).click();
  await code.trust();
  await code.status('ready');
});
