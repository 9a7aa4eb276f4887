"""The exit status and the output of a process whose surroundings fail."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell and signals")
FULL_DISK = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
PASSING, FAILING = "audit t.csv --require-score 10%", "audit t.csv --require-score 99%"
NAME = "b\x1b[2J\x9b"


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "t.csv").write_text(f"a,{NAME}\n" + "1,0\n1,1\n0,1\n1,0\n" * 10, "utf-8")

    def run(line, stdout=subprocess.PIPE, unbuffered=""):
        return subprocess.run(
            ["sh", "-c", f'exec "$0" -m overpick {line}', sys.executable],
            cwd=tmp_path,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            stdout=stdout,
            stderr=subprocess.PIPE,
            timeout=120,
        )

    return run


@pytest.mark.parametrize(
    ("line", "unbuffered", "status"),
    [
        (FAILING, "", 1),
        (f"{FAILING} 2>&1", "1", 1),
        (PASSING, "", 0),
        ("convert t.csv", "1", 0),
        ("--help", "", 0),
        ("audit --no-such-flag 2>&1", "", 2),
    ],
)
def test_a_reader_that_left_does_not_change_the_status(shell, line, unbuffered, status):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = shell(line, pipe, unbuffered)
    assert (done.returncode, b"Error" in done.stderr) == (status, False)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (f"{FAILING} >&-", 1, b"failed"),
        (f"{PASSING} <&- >&- 2>&-", 0, b""),
        ("audit - <&-", 2, b"standard input is empty"),
        ("audit absent.csv 2>&-", 2, b""),
        ("convert t.csv >&-", 0, b""),
        ("--help >&-", 0, b""),
        pytest.param(f"{PASSING} >/dev/full", 2, b"standard output: No space", marks=FULL_DISK),
        pytest.param("convert t.csv >/dev/full", 2, b"standard output: No space", marks=FULL_DISK),
        pytest.param(f"{FAILING} >&- 2>/dev/full", 1, b"", marks=FULL_DISK),
    ],
)
def test_closed_and_full_streams(shell, line, status, message):
    done = shell(line)
    assert (done.returncode, done.stdout) == (status, b"")
    assert message in done.stderr
    assert not any(word in done.stderr for word in (b"Traceback", b"Error"))


@pytest.mark.parametrize("line", ["convert t.csv", "convert t.csv -o /dev/stdout"])
def test_a_terminal_gets_no_escapes(shell, line):
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(terminal) as stream:
        assert shell(line, stream).returncode == 0
        assert shown.read(4096).splitlines()[0].endswith(rb",a,b\x1b[2J\x9b")


def test_a_pipe_gets_exact_names(shell):
    assert shell("convert t.csv").stdout.splitlines()[0].endswith(NAME.encode())


@pytest.mark.parametrize(
    ("name", "action", "content"),
    [("SIGTERM", "SIG_DFL", "old"), ("SIGHUP", "SIG_DFL", "old"), ("SIGHUP", "SIG_IGN", "new")],
)
def test_a_signal_leaves_no_draft(tmp_path, name, action, content):
    (target := tmp_path / "t.csv").write_text("old")
    program = f"""if True:
        import signal
        from overpick._output.files import replacing

        signal.signal(signal.{name}, signal.{action})
        with replacing({str(target)!r}) as stream:
            stream.write(b"new")
            signal.raise_signal(signal.{name})
        assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    """
    done = subprocess.run([sys.executable, "-c", program], timeout=120)
    assert done.returncode == (0 if content == "new" else -getattr(signal, name))
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], content)
