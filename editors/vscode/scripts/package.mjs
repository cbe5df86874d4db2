// Builds a .vsix that holds the extension and the server for one platform.
//
//   npm run package -- [--target GOOS/GOARCH] [--server BINARY] [--version X.Y.Z] [--out FILE]
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

/** VS Code's name for each platform, by Go's. */
const targets = new Map([
  ['linux/amd64', 'linux-x64'],
  ['linux/arm64', 'linux-arm64'],
  ['darwin/amd64', 'darwin-x64'],
  ['darwin/arm64', 'darwin-arm64'],
  ['windows/amd64', 'win32-x64'],
  ['windows/arm64', 'win32-arm64'],
]);

const extension = dirname(import.meta.dirname);

/** Resolves a path against where the user typed the command; npm has since moved to the package. */
const typed = (/** @type {string} */ path) => resolve(process.env.INIT_CWD ?? '.', path);

/**
 * @param {string} platform GOOS/GOARCH
 * @param {string | undefined} prebuilt
 */
function placeServer(platform, prebuilt) {
  const [GOOS, GOARCH] = platform.split('/');
  const binary = join(extension, 'bin', GOOS === 'windows' ? 'synthls.exe' : 'synthls');
  rmSync(dirname(binary), { recursive: true, force: true });
  if (prebuilt) {
    cpSync(typed(prebuilt), binary);
    return;
  }
  execFileSync('go', ['build', '-trimpath', '-ldflags=-s -w', '-o', binary, './cmd/synthls'], {
    cwd: join(extension, '..', '..'),
    env: { ...process.env, GOOS, GOARCH, CGO_ENABLED: '0' },
    stdio: 'inherit',
  });
}

/** Bundles the extension and its webview, and returns the files that went in. */
async function bundle() {
  const common = { absWorkingDir: extension, outdir: 'out', bundle: true, minify: true, target: 'es2023' };
  const results = await Promise.all([
    build({ ...common, metafile: true, entryPoints: ['src/extension.ts'], platform: 'node', external: ['vscode'] }),
    build({ ...common, metafile: true, entryPoints: ['webview/picture.ts', 'webview/picture.css'] }),
  ]);
  return results.flatMap((result) => Object.keys(result.metafile.inputs));
}

/** @param {string[]} inputs */
function writeNotices(inputs) {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...packages].sort().map((folder) => {
    const licence = readdirSync(join(extension, folder)).find((name) => /^licen[cs]e/i.test(name));
    const text = licence ? readFileSync(join(extension, folder, licence), 'utf8') : 'See its header in the bundle.';
    return `${folder.replace(/.*node_modules\//, '')}\n\n${text.trim()}\n`;
  });
  writeFileSync(join(extension, 'out', 'ThirdPartyNotices.txt'), notices.join('\n---\n\n'));
}

const { values: flags } = parseArgs({
  options: {
    target: { type: 'string' },
    server: { type: 'string' },
    version: { type: 'string' },
    out: { type: 'string' },
  },
});
const host = [...targets].find(([, name]) => name === `${process.platform}-${process.arch}`)?.[0];
const platform = flags.target ?? host ?? process.platform;
const target = targets.get(platform);
if (!target) {
  console.error(`unknown target ${platform}: use one of ${[...targets.keys()].join(', ')}`);
  process.exit(2);
}

const packagePath = flags.out ? typed(flags.out) : join(extension, `synthls-${target}.vsix`);
mkdirSync(dirname(packagePath), { recursive: true });
placeServer(platform, flags.server);
writeNotices(await bundle());
await createVSIX({
  cwd: extension,
  packagePath,
  target,
  version: flags.version,
  updatePackageJson: false,
  dependencies: false,
  skipLicense: true,
  allowMissingRepository: true,
});
