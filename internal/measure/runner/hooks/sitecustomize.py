"""Loaded by every Python process of a check. Writes the result of each unittest test to a file beside this one."""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

SCRATCH = os.path.dirname(os.path.abspath(__file__))
PROCESS = f"{os.getpid()}-{os.urandom(4).hex()}"


def report(kind: str, suite: str, name: str = "", output: str = "") -> None:
    import json

    with open(os.path.join(SCRATCH, f"unittest-{PROCESS}.jsonl"), "a", encoding="utf-8") as events:
        events.write(json.dumps({"kind": kind, "suite": suite, "name": name, "output": output[-4000:]}) + "\n")


def identify(test: Any) -> tuple[str, str]:
    suite, _, name = test.id().rpartition(".")
    return suite.replace("__main__", os.path.splitext(os.path.basename(sys.argv[0]))[0]), name


def watch(result: Any) -> None:
    """Reports each test by what it has added to the result's lists when it stops."""
    start, stop, finish = result.startTest, result.stopTest, result.stopTestRun
    lists = ("failures", "errors", "unexpectedSuccesses", "skipped", "expectedFailures")
    seen = dict.fromkeys(lists, 0)

    def news() -> dict[str, list[Any]]:
        added = {name: getattr(result, name)[seen[name]:] for name in lists}
        seen.update({name: len(getattr(result, name)) for name in lists})
        return added

    def report_fixtures() -> None:
        for fixture, trace in news()["errors"]:
            report("unfinished", fixture.id(), output=trace)

    def start_test(test: Any) -> None:
        report_fixtures()
        if type(test).__name__ != "_FailedTest":
            report("began", *identify(test))
        start(test)

    def stop_test(test: Any) -> None:
        stop(test)
        added = news()
        output = "\n".join(trace for _, trace in added["failures"] + added["errors"])
        if type(test).__name__ == "_FailedTest":
            report("unbuilt", test.id().partition("_FailedTest.")[2], output=output)
        elif output or added["unexpectedSuccesses"] or sys.exc_info()[0] is not None:
            report("failed", *identify(test), output)
        elif added["skipped"] or added["expectedFailures"]:
            report("skipped", *identify(test))
        else:
            report("passed", *identify(test))

    def stop_test_run() -> None:
        report_fixtures()
        finish()

    result.startTest, result.stopTest, result.stopTestRun = start_test, stop_test, stop_test_run


def narrow(suite: Any, names: set[str]) -> None:
    for test in list(getattr(suite, "_tests", ())):
        if hasattr(test, "_tests"):
            narrow(test, names)
        elif identify(test)[1] not in names and type(test).__name__ != "_FailedTest":
            suite._tests.remove(test)


def patch(module: ModuleType) -> None:
    run: Callable[[Any, Any], Any] = module.TextTestRunner.run
    running: list[Any] = []

    def watched_run(runner: Any, suite: Any) -> Any:
        if running:  # a test that runs tests of its own
            return run(runner, suite)
        make_result = runner._makeResult

        def make_watched_result() -> Any:
            result = make_result()
            watch(result)
            return result

        runner._makeResult = make_watched_result
        with open(os.path.join(SCRATCH, "unittest.only"), encoding="utf-8") as only:
            names = set(only.read().splitlines())
        if names:
            narrow(suite, names)
        running.append(runner)
        try:
            return run(runner, suite)
        finally:
            running.pop()
            del runner._makeResult

    module.TextTestRunner.run = watched_run


class Finder:
    """Patches unittest when it is imported, so that other programs do not pay for loading it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "unittest.runner":
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path, target)
        if spec is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_patch(module: ModuleType) -> None:
            execute(module)
            patch(module)

        loader.exec_module = execute_and_patch
        return spec


def load_hidden_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != SCRATCH]
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ModuleNotFoundError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", ours)


os.environ["SYNTHLS_PROCESS"] = PROCESS
sys.meta_path.insert(0, Finder())
load_hidden_sitecustomize()
