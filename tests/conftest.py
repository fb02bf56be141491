import signal

import pytest
from harness import Workspace, has_gpu

# After its time limit a test is interrupted again this often, since its clean-up may wait for the same process.
INTERRUPT_AGAIN_S = 40


def pytest_addoption(parser):
    parser.addini("time_limit_s", "seconds after which a test fails, its fixtures included", default="600")


def pytest_configure():
    """Gives the programs under test default signals, though nohup or a shell's `&` has us ignore some."""
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Python itself ignores these two, and restores them for its children.
    for number in signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)  # A handler isn't inherited, and we still survive the signal.


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    limit_s = float(item.config.getini("time_limit_s"))

    def interrupt(*_):
        item.is_overdue = True
        pytest.fail(f"the test was still running after its time limit of {limit_s:g} s")

    item.is_overdue = False
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, limit_s, INTERRUPT_AGAIN_S)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("needs a GPU")


@pytest.fixture
def space(tmp_path, request):
    workspace = Workspace(tmp_path)
    yield workspace
    if request.node.is_overdue:
        workspace.kill_processes()
    workspace.close()


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        passed, failed, errors = (len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error"))
        print(f"{passed} passed, {failed + errors} failed")
