// Loaded by every Node.js process of a check. Where that process is a test runner, it has the runner write its results
// to a file beside this one.
/* eslint-disable @typescript-eslint/no-require-imports -- only CommonJS can be preloaded by every version of Node.js */
"use strict";

const fs = require("fs");
const path = require("path");

const flags = process.argv;
const stamp = `${process.pid}-${process.hrtime.bigint()}`;

/** @param {string} runner */
const reportOf = (runner) => path.join(__dirname, `${runner}-${stamp}.json`);

/**
 * @param {string} runner
 * @param {{kind: string, suite?: string, name?: string, output?: string}} event
 */
function report(runner, event) {
  const portable = { ...event, suite: event.suite?.replaceAll(path.sep, "/"), output: event.output?.slice(0, 4000) };
  fs.appendFileSync(reportOf(runner), JSON.stringify(portable) + "\n");
}

/**
 * Returns the flag that selects the tests that were asked for, unless the user selects tests too.
 * @param {string} runner
 * @param {string} flag
 * @param {string} short
 */
function selection(runner, flag, short) {
  const names = fs.readFileSync(path.join(__dirname, `${runner}.only`), "utf8").split("\n").filter(Boolean);
  if (names.length === 0 || flags.some((given) => given.startsWith(flag) || given.startsWith(short))) {
    return [];
  }
  // Runners differ in what stands between a suite's name and a test's.
  const patterns = names.map((name) => name.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&").replaceAll(" ", "[ >]+"));
  return [`${flag}=(${patterns.join("|")})$`];
}

/** @param {string[]} more */
function addFlags(more) {
  flags.splice(flags.includes("--") ? flags.indexOf("--") : flags.length, 0, ...more);
}

// A command that names its own report file is left alone, and read as JUnit XML if that is what it writes.
const namesOwnReport = () => flags.some((flag) => /^--outputFile(=|$|\.json)/.test(flag));

function hookJest() {
  if (!namesOwnReport()) {
    addFlags(["--json", `--outputFile=${reportOf("jest")}`, ...selection("jest", "--testNamePattern", "-t")]);
  }
}

function hookVitest() {
  if (!namesOwnReport()) {
    const shown = flags.some((flag) => flag.startsWith("--reporter")) ? [] : ["--reporter=default"];
    const written = ["--reporter=json", `--outputFile.json=${reportOf("vitest")}`];
    addFlags([...shown, ...written, ...selection("vitest", "--testNamePattern", "-t")]);
  }
}

/** @typedef {{type: string, file?: string, fullTitle(): string}} MochaTest */
/** @typedef {(this: unknown, event: string, ...details: [MochaTest, Error?]) => boolean} MochaEmit */

/** @param {string} script */
function hookMocha(script) {
  addFlags(selection("mocha", "--grep", "-g"));
  /** @type {(name: "mocha") => {Runner: {prototype: {emit: MochaEmit}}}} */
  const load = require("module").createRequire(script);
  const { prototype } = load("mocha").Runner;
  const emit = prototype.emit;
  /** @type {Record<string, string | undefined>} */
  const kinds = { pass: "passed", fail: "failed", pending: "skipped" };
  /** @type {unknown} */
  let outermost;
  let ended = false;
  prototype.emit = function (event, ...details) {
    const [test, error] = details;
    const kind = kinds[event];
    outermost ??= event === "start" ? this : undefined;
    ended ||= event === "end" && this === outermost;
    if (kind && this === outermost) {
      const about = { suite: test.file, name: test.fullTitle(), output: error?.stack };
      report("mocha", { ...about, kind: test.type === "hook" ? "unfinished" : kind });
    }
    return emit.call(this, event, ...details);
  };
  process.on("exit", (status) => {
    // Mocha's launcher may leave the tests to a second process, which then has reported.
    const reported = fs.readdirSync(__dirname).some((name) => name.startsWith("mocha-"));
    if (outermost && !ended) {
      report("mocha", { kind: "unfinished" });
    } else if (!outermost && status !== 0 && !reported) {
      report("mocha", { kind: "unbuilt" });
    }
  });
}

// Node's own runner has read its flags by now, so it is started again. They cannot go in NODE_OPTIONS, because every
// reporter needs a destination once there are two, and the user may have named one.
function hookNodeTest() {
  const given = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? "").split(" ")];
  const has = (/** @type {RegExp} */ pattern) => given.some((flag) => pattern.test(flag));
  const ours = `--test-reporter=${require("url").pathToFileURL(__filename).href}`;
  if (given.includes(ours) || !process.allowedNodeEnvironmentFlags.has("--test-reporter")) {
    return;
  }
  const toStdout = "--test-reporter-destination=stdout";
  const usual = Number(process.versions.node.split(".")[0]) < 23 ? "--test-reporter=tap" : "--test-reporter=spec";
  const reporters = [ours, toStdout];
  if (!has(/^--test-reporter(=|$)/)) {
    reporters.push(usual);
  }
  if (!has(/^--test-reporter-destination/)) {
    reporters.push(toStdout);
  }
  const args = [...reporters, ...process.execArgv, ...flags.slice(1)];
  const { status, signal } = require("child_process").spawnSync(process.execPath, args, { stdio: "inherit" });
  process.exit(status ?? 128 + require("os").constants.signals[signal ?? "SIGKILL"]);
}

/**
 * The reporter for Node's own runner. It shows nothing.
 * @param {AsyncIterable<import("node:test/reporters").TestEvent>} events
 */
module.exports = async function* (events) {
  /** @type {string[]} */
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") {
      titles.splice(data.nesting, Infinity, data.name);
    }
    if (type !== "test:pass" && type !== "test:fail") {
      continue;
    }
    /** @type {(Error & {failureType?: string}) | undefined} */
    const error = type === "test:fail" ? data.details.error : undefined;
    const suite = data.file ?? "";
    const output = error && require("util").inspect(error.cause ?? error);
    if (path.resolve(data.name) === suite) {
      // A file stands for itself if it has no tests, or ended before they did.
      report("node", { kind: error ? "unbuilt" : "counted", suite, output });
    } else if (data.details.type !== "suite") {
      const kind = data.skip || (data.todo && error) ? "skipped" : error ? "failed" : "passed";
      report("node", { kind, suite, name: [...titles.slice(0, data.nesting), data.name].join(" "), output });
    } else if (error && error.failureType !== "subtestsFailed") {
      report("node", { kind: "unfinished", suite, output });
    }
  }
  yield "";
};

function hook() {
  if (process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT) {
    hookNodeTest();
    return;
  }
  const script = flags[1] && fs.existsSync(flags[1]) ? fs.realpathSync(flags[1]) : "";
  const name = script.replaceAll(path.sep, "/");
  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(name)) {
    hookJest();
  } else if (name.endsWith("/vitest/vitest.mjs")) {
    hookVitest();
  } else if (/\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?$/.test(name)) {
    hookMocha(script);
  }
}

if (require("worker_threads").isMainThread) {
  hook();
}
