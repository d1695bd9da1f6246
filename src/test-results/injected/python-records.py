"""Records the results of pytest and unittest, in the form that `../records.ts` reads."""
import functools
import os
import sys

# Tests may replace these, with a mock or a file system in memory.
from json import dumps
from os import fstat, write

VARIABLE = "KLIQUE_TEST_RECORDS"
NAME_EACH_TEST = "-o verbosity_test_cases=1"
RUNS_NO_TESTS = {"--version", "-V", "--help", "-h", "--collect-only", "--co", "--fixtures", "--markers"}


class Recording:
    """One run. While it lasts the variable is unset, so workers and the runs that a test starts record nothing."""

    @staticmethod
    def start(runner):
        if not os.environ.get(VARIABLE) or os.environ.get("NODE_TEST_CONTEXT"):
            return None
        try:
            return Recording(runner)
        except OSError:
            return None

    def __init__(self, runner):
        self.file = os.open(os.environ[VARIABLE], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self.inode = fstat(self.file).st_ino
        self.path = os.environ.pop(VARIABLE)
        self.run = os.urandom(8).hex()
        self.failed = set()
        self.write(type="start", runner=runner, output=output())

    def test(self, key, parts, file, status):
        if key in self.failed:
            return
        if status == "failed":
            self.failed.add(key)
        self.write(type="test", id=key, parts=parts, file=file, status=status)

    def end(self):
        self.write(type="end", output=output())
        os.environ[VARIABLE] = self.path

    def write(self, **record):
        try:
            # A test may have closed the descriptor, and its number may now be another file's.
            if fstat(self.file).st_ino == self.inode:
                write(self.file, (dumps(dict(record, run=self.run)) + "\n").encode())
        except Exception:
            pass  # The names are lost, and the tests go on.


def output():
    try:
        sys.stdout.flush()
        stats = fstat(1)
        return [stats.st_ino, stats.st_size]
    except Exception:
        return None


def patch_pytest(module):
    get_config = module.get_config

    @functools.wraps(get_config)
    def get_config_with_plugin(*args, **keywords):
        config = get_config(*args, **keywords)
        # It stands in for this plugin, and would only lengthen the log.
        if NAME_EACH_TEST in os.environ.get("PYTEST_ADDOPTS", ""):
            os.environ["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"].replace(NAME_EACH_TEST, "").strip()
        recording = None if RUNS_NO_TESTS.intersection(sys.argv) else Recording.start("pytest")
        if recording:
            config.pluginmanager.register(PytestPlugin(config, recording), "klique")
            config.add_cleanup(recording.end)
        return config

    module.get_config = get_config_with_plugin


class PytestPlugin:
    def __init__(self, config, recording):
        self.config = config
        self.recording = recording

    def pytest_runtest_logreport(self, report):
        if report.when == "setup":
            # It may be a retry, and the last try counts.
            self.recording.failed.discard(report.nodeid)
        is_subtest = hasattr(report, "context")
        if report.failed:
            status = "failed"
        elif is_subtest or not (report.skipped or (report.passed and report.when == "call")):
            return
        else:
            status = "skipped" if report.skipped or hasattr(report, "wasxfail") else "passed"
        path, _, rest = report.nodeid.partition("::")
        names, bracket, parameters = rest.partition("[")
        parts = names.split("::")
        parts[-1] = parts[-1] + bracket + parameters or os.path.basename(path)
        root = getattr(self.config, "rootpath", None) or self.config.rootdir
        self.recording.test(report.nodeid, parts, os.path.join(str(root), path), status)


UNITTEST_STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def patch_unittest(unittest):
    # The recording whose runner has yet to make its result. Any later result belongs to a run that a test started.
    waiting = []

    def record_during(owner, name):
        method = getattr(owner, name)

        @functools.wraps(method)
        def recorded(*args, **keywords):
            recording = Recording.start("unittest")
            if not recording:
                return method(*args, **keywords)
            waiting.append(recording)
            try:
                return method(*args, **keywords)
            finally:
                del waiting[:]
                recording.end()

        setattr(owner, name, recorded)

    start_run = unittest.TestResult.startTestRun

    @functools.wraps(start_run)
    def start_observed_run(result):
        if waiting:
            recording = waiting.pop()
            for name, status in UNITTEST_STATUSES.items():
                observe(result, name, status, recording)
        return start_run(result)

    # The program starts earlier than the runner, and so also covers an exit while the tests are imported.
    record_during(unittest.TestProgram, "__init__")
    record_during(unittest.TextTestRunner, "run")
    unittest.TestResult.startTestRun = start_observed_run


def observe(result, name, status, recording):
    method = getattr(result, name)

    def observed(test, *args, **keywords):
        try:
            if name != "addSubTest" or args[1] is not None:
                record_case(recording, getattr(test, "test_case", test), status)
        except Exception:
            pass  # The name is lost, and the tests go on.
        return method(test, *args, **keywords)

    setattr(result, name, observed)


def record_case(recording, test, status):
    module = type(test).__module__
    # These stand for a module that did not load, or for a class's set-up.
    if module in ("unittest.loader", "unittest.suite"):
        return
    file = getattr(sys.modules.get(module), "__file__", None)
    recording.test(test.id(), test.id().split(".")[-2:], os.path.abspath(file) if file else "", status)
