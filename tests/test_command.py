"""The command line, and the library in the processes that it must live in."""

import multiprocessing
import os
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cohorts import simulate

import riskgain as rg

PIMA = ["compare", rg.example("pima"), "--outcome", "type", "--risk", "clinic", "--bootstrap", "0"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, forks and terminals")


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    ).stdout


@pytest.mark.parametrize("name", [[], ["pima"], ["pbc"]])
def test_demo_prints_a_command_that_gives_the_same(command, name):
    Path("riskgain-demo.html").write_text("mine")
    status, output, _ = command("demo", *name)
    assert status == 0
    assert Path("riskgain-demo.html").read_text() == "mine"
    assert Path("riskgain-demo-2.html").stat().st_size > 10_000
    assert command(*shlex.split(output.splitlines()[-1])[1:])[1] in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--risk", "bmi"], "percentages"),
        (["--risk", "glucos"], "Did you mean 'glucose'"),
        (["--horizon", "5"], "--horizon needs"),
        (["--unordered"], "--order"),
        (["--competing", "fine-gray"], "--competing needs"),
        (["--time", "age", "--fit-until", "later"], "--fit-until takes"),
        (["--cuts", "0.1", "--cuts=0.3"], "--cuts is given twice"),
        (["--model", "a = age", "--model", "a = bmi"], "Two models"),
        (["--out", "absent/report.html"], "absent"),
        (["--out", rg.example("pima")], "pima.csv"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(command, options, message):
    status, output, errors = command(*PIMA, *options)
    assert (status, output) == (2, "")
    assert message in errors and "Traceback" not in errors


@pytest.mark.parametrize(
    "line",
    [
        "markers PBC --outcome advanced --marker age --marker 'liver = log(bili) + albumin' --pair "
        "all --bootstrap 20",
        "power --n 300,600 --prevalence 0.2 --auc-base 0.7 --or-marker 1 --or-marker 2 "
        "--simulations 20",
        "prognosis PBC --outcome stage --order 1,2,3,4 --marker bili --values 1,2.5",
        "prognosis --prevalence 0.5,0.3,0.2 --frequencies 0.1,0.2,0.4 --groups good,fair,poor",
        "from-table --events '10,6; 2,32' --nonevents '150,10; 20,20' --cuts 20%",
        "compare PBC --outcome status --event 2 --time time --horizon 1000,2000 --score bili --by "
        "sex",
    ],
)
def test_a_saved_result_is_shown_again_without_the_data(command, line):
    arguments = [rg.example("pbc") if word == "PBC" else word for word in shlex.split(line)]
    status, output, errors = command(*arguments, "--out", "result.json")
    assert status == 0, errors
    assert command("report", "result.json")[1] == output.removesuffix("Wrote result.json\n")


def test_importing_and_help_load_nothing_heavy():
    code = "import sys, riskgain.cli.app; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert python(code).strip() == "set()"


def analysis(seed):
    return rg.compare(simulate(1500), "y", models=["x", "x + m"], bootstrap=200, seed=seed).rows


def test_calls_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analysis, range(4))) == [analysis(seed) for seed in range(4)]


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_call_after_a_fork():
    expected, (receiver, sender) = analysis(0), multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(analysis(0)))
    child.start()
    assert receiver.poll(120)
    assert receiver.recv() == expected
    child.join()


def test_it_runs_where_no_cache_can_be_written():
    code = """
import tempfile
def refuse(*args, **kwargs):
    raise PermissionError("read-only file system")
tempfile.TemporaryFile = refuse
import riskgain as rg
from riskgain.numerics.sums import class_totals
print(rg.auc([0, 1, 0, 1], [1, 2, 3, 4]).estimate, type(class_totals._cache).__name__)
"""
    assert python(code).split() == ["0.75", "NullCache"]


@posix
def test_a_long_run_shows_progress_and_stops_at_ctrl_c(tmp_path):
    import pty

    simulate(50_000).to_parquet(tmp_path / "data.parquet")
    screen, terminal = pty.openpty()
    line = "-m riskgain compare data.parquet --outcome y --risk new --bootstrap 100000 --out a.json"
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        [sys.executable, *line.split()], cwd=tmp_path, stderr=terminal, env=environment
    ) as run:
        os.close(terminal)
        shown = b""
        while b"Resampling" not in shown:
            shown += os.read(screen, 4096)
        run.send_signal(signal.SIGINT)
        while run.poll() is None:
            time.sleep(0.05)
    assert run.returncode == 130
    assert not (tmp_path / "a.json").exists()


def test_a_long_typed_table_is_not_taken_for_a_file(command):
    table = "; ".join(", ".join(str(100 + i * j) for j in range(8)) for i in range(8))
    arguments = ["--events", table, "--nonevents", table, "--bootstrap", "0", "--out", "t.json"]
    for _ in range(2):
        assert command("from-table", *arguments)[0] == 0
