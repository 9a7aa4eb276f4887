"""What shows only in a fresh process: imports, the cache, other targets, workers and signals."""

import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import overpick

PRELUDE = """
import sys
import numpy as np
import overpick

def run(backend="auto", n_splits=600, shape=(300, 40), **options):
    errors = np.random.default_rng(0).random(shape) < 0.3
    errors[:, 1::2] = errors[:, :1] ^ (np.random.default_rng(1).random(shape) < 0.05)[:, 1::2]
    return overpick.overfitting(
        overpick.Results.from_errors(errors), [0.01, 0.05, 0.1], method="sample",
        n_splits=n_splits, rng=1, backend=backend, **options
    ).to_dict()
"""
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@pytest.fixture
def command(tmp_path):
    def write(script):
        (tmp_path / "job.py").write_text(PRELUDE + textwrap.dedent(script))
        return [sys.executable, str(tmp_path / "job.py")]

    return write


@pytest.fixture
def python(command):
    def run(script, numba_fails=False, **environment):
        environment = os.environ | {name: str(value) for name, value in environment.items()}
        done = subprocess.run(
            command(script), env=environment, capture_output=True, text=True, timeout=240
        )
        assert done.returncode == 0, done.stderr
        assert done.stderr.count("Numba failed") == numba_fails, done.stderr
        return done

    return run


def test_a_small_job_imports_nothing_heavy_and_a_large_one_compiles(python):
    python("""
        from overpick._engine import numpy_backend

        small = run(n_splits=10_000, shape=(500, 134))
        assert not {"numba", "scipy", "rich", "threadpoolctl"} & set(sys.modules)
        del numpy_backend.winners
        run(n_splits=10**6, shape=(500, 134))
        assert run(n_splits=10_000, shape=(500, 134)) == small  # compiled, now that it is loaded
    """)


def test_the_kernels_agree_with_numpy_as_plain_python(python):
    # Here every index is checked, too.
    script = """
        for options in ({"uniform": True, "shape": (4100, 4)}, {"ties": "random", "n_train": 200}):
            assert run("numba", 100, **options) == run("numpy", 100, **options)
    """
    python(script, NUMBA_DISABLE_JIT=1)


def test_compiling_is_announced_once_and_kept_though_the_install_is_read_only(python, tmp_path):
    install = tmp_path / "site" / "overpick"
    source = Path(overpick.__file__).parent
    shutil.copytree(source, install, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not bind root, but nobody can make a folder where a file is.
    (install / "_engine" / "__pycache__").touch()
    # The generic target also tries the kernels without AVX-512.
    environment = {"PYTHONPATH": install.parent, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": ""}
    environment |= {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path / "cache"}
    script = f"""
        assert overpick.__file__.startswith({str(install)!r})
        for options in ({{"uniform": True}}, {{"ties": "random"}}):
            assert run("numba", **options) == run("numpy", **options)
    """
    assert python(script, **environment).stderr.count("compiling") == 1
    assert python(script, **environment).stderr == ""


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param('sys.modules["numba"] = None', id="no import"),
        pytest.param("import numba.core.caching as c; del c.FunctionCache", id="a name is gone"),
        pytest.param(
            "import numba.core.codegen as c; c.CPUCodegen.magic_tuple = lambda _: ()",
            id="no compiling",
        ),
    ],
)
def test_numpy_answers_when_numba_fails(python, tmp_path, damage):
    script = f"""
        {damage}
        assert run("numba", n_jobs=2) == run("numpy")
        assert run("numba", ties="random") == run("numpy", ties="random")
    """
    python(script, numba_fails=True, NUMBA_CACHE_DIR=tmp_path / "cache")


@pytest.mark.parametrize(
    "call",
    [
        "families.distances(cuts).tolist()",
        "bounds.tree(cuts)",
        "overpick.overfitting(cuts, method='exact', rng=0).probability",
    ],
)
def test_the_theory_answers_without_numba(python, call):
    script = f"""
        from overpick import bounds, families
        from overpick._theory import geometry
        from overpick._theory.exact import lattice, planning

        cuts = families.threshold_chain(np.arange(14) % 3 == 0)
        expected = {call}
        sys.modules["numba"] = None
        # So small a table would not be compiled for.
        geometry._SECONDS_WORTH_COMPILING = planning.MOST_EXAMPLES_FOR_FRACTIONS = 0
        lattice._COMPILING_SECONDS = -1
        assert np.allclose({call}, expected, rtol=1e-10)
    """
    python(script, numba_fails=True)


def write_kernel(folder, constant):
    (folder / "constants.py").write_text(f"VALUE = {constant}")
    (folder / "compiled.py").write_text(
        "from constants import VALUE\nfrom overpick._engine.compiling import kernel\n"
        "@kernel\ndef value():\n    return VALUE\n"
    )


def test_a_kernel_is_compiled_again_when_a_file_beside_it_changes(python, tmp_path):
    folder = tmp_path / "package"
    folder.mkdir()
    write_kernel(folder, 1)
    script = "import compiled; print(compiled.value())"
    assert python(script, PYTHONPATH=folder).stdout == "1\n"
    (folder / "constants.py").write_text("VALUE = 22")
    assert python(script, PYTHONPATH=folder).stdout == "22\n"


def zero_the_machine_code(data):
    """The file is still a valid pickle."""
    start = re.search(rb"\x7fELF|\xcf\xfa\xed\xfe|\.text", data).end()
    return data[:start] + bytes(200) + data[start + 200 :]


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.nbi", lambda data: data[:40]),
        ("*.nbc", lambda data: b"garbage"),
        ("*.nbc", zero_the_machine_code),
    ],
)
def test_a_damaged_cache_mends_itself(python, tmp_path, pattern, damage):
    write_kernel(tmp_path, 1)
    script = "from compiled import value; print(value(), len(value.stats.cache_hits))"
    python(script, NUMBA_CACHE_DIR=tmp_path / "cache")
    (path,) = (tmp_path / "cache").rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    outputs = [python(script, NUMBA_CACHE_DIR=tmp_path / "cache").stdout for _ in range(2)]
    assert outputs == ["1 0\n", "1 1\n"]


def test_a_kernel_runs_though_its_cache_can_be_neither_read_nor_replaced(python, tmp_path):
    write_kernel(tmp_path, 1)
    script = "import compiled; print(compiled.value())"
    python(script, NUMBA_CACHE_DIR=tmp_path / "cache")
    (index,) = (tmp_path / "cache").rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert python(script, NUMBA_CACHE_DIR=tmp_path / "cache").stdout == "1\n"


@POSIX
def test_a_kernel_runs_with_nowhere_to_keep_it(python, tmp_path):
    write_kernel(tmp_path, 1)
    (blocked := tmp_path / "__pycache__").touch()
    nowhere = {"HOME": blocked, "XDG_CACHE_HOME": blocked, "NUMBA_CACHE_DIR": ""}
    assert python("import compiled; print(compiled.value())", **nowhere).stdout == "1\n"


@POSIX
def test_forked_and_spawned_workers_agree_while_their_parent_is_busy(python):
    python("""
        import multiprocessing, threading

        def job(backend):
            return run(backend, 200_000, n_jobs=1 if backend == "numpy" else 2)

        def keep_busy():
            while not finished.is_set():
                job("numba"), job("numpy")

        if __name__ == "__main__":
            expected, finished = job("numba"), threading.Event()
            job("numpy")
            threading.Thread(target=keep_busy).start()
            try:
                for method in ("fork", "spawn"):
                    with multiprocessing.get_context(method).Pool(2) as pool:
                        assert pool.map_async(job, ["numba", "numpy"]).get(100) == [expected] * 2
            finally:
                finished.set()
    """)


@POSIX
@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_ctrl_c_stops_a_run_that_would_take_days(command, backend):
    script = f"""
        import os, signal, threading

        signal.signal(signal.SIGINT, signal.default_int_handler)
        run({backend!r})
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        run({backend!r}, 10**12)
    """
    done = subprocess.run(command(script), capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGINT
