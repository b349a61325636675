"""The benchmark counts only runs that did their work, and reports a miss."""

import pytest
from harness import ROOT, run_robot

from benchmarks import table
from benchmarks.__main__ import subset, topics
from benchmarks.measure import Cost, RunFailed, run
from benchmarks.rows import Python, Robot, Row

SIDE = Python("side", "")


@pytest.mark.parametrize(
    "side",
    [
        Robot("fails", "Fails\n    Fail\n"),
        Robot("skips", "Skips\n    Skip\n"),
        Robot("lacks a library", "*** Settings ***\nLibrary    None\n*** Test Cases ***\nPasses\n    No Operation\n"),
        Python("raises", "raise ValueError"),
    ],
    ids=lambda side: side.label,
)
def test_a_run_that_did_not_pass_gives_no_time(side, tmp_path):
    with pytest.raises(RunFailed, match=side.label):
        run(side, tmp_path)


def test_memory_is_that_of_the_process_and_not_its_servers(tmp_path):
    child = "subprocess.run([PYTHON, '-c', 'b\"x\" * (300 << 20)'], check=True)"
    cost = run(Python("big", f"import subprocess; b'x' * (100 << 20); {child}; print(1.5)", timed=True), tmp_path)
    assert cost.seconds == 1.5
    assert 100 < cost.mebibytes < 150


def test_a_missed_target_is_shown_and_counted():
    def result(ratio, mebibytes=1, **targets):
        return table.Result(Row("row", "Row", SIDE, SIDE, **targets), Cost(ratio, mebibytes), Cost(1, 1))

    met = [result(2, at_least=2, in_mean=True), result(8, at_most=8, in_mean=True)]
    assert table.all_met(met)
    assert "**4.00** (>= 2.7)" in table.section("Topic", met)
    assert "missed" not in table.section("Topic", met)
    for miss in (result(1, at_least=2), result(3, at_most=2), result(1, 3, memory_at_most=2), result(1, in_mean=True)):
        assert not table.all_met([miss])
        assert "missed" in table.section("Topic", [miss])


def test_every_workload_loads_and_its_rows_can_be_told_apart():
    names = [row.name for _, rows in topics().values() for row in rows]
    assert len(names) == len(set(names)) > 0


def test_the_workloads_use_keywords_that_exist(tmp_path):
    (folder := tmp_path / "workloads").mkdir()
    browser = "\n*** Settings ***\nLibrary    Browser\n"  # a login imports it, which a dry run doesn't see
    for _, rows in topics().values():
        for row in rows:
            for name, side in {"a": row.a, "b": row.b}.items():
                if isinstance(side, Robot) and not side.peer:
                    (folder / f"{row.name}-{name}.robot").write_text(side.text + browser, "utf-8")
    run_robot(tmp_path, "--dryrun", "--variable", f"ROOT:{ROOT}", folder).assert_passed()


def test_a_subset_of_rows_is_not_held_to_the_mean():
    rows = [Row(name, "Row", SIDE, SIDE, at_least=1, in_mean=True) for name in ("slow", "fast")]
    results = [table.Result(row, Cost(1, 1), Cost(1, 1)) for row in subset(rows, ["slow"])]
    assert [result.row.name for result in results] == ["slow"]
    assert table.all_met(results)
    assert "mean" not in table.section("Topic", results)


def test_a_side_gets_no_secret_looking_variable_of_the_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("TOOL_AUTO_PIN", "0")
    monkeypatch.setenv("TOOL_COLOUR", "red")
    run(Python("side", "import os; print([name for name in os.environ if name.startswith('TOOL_')])"), tmp_path)
    assert (tmp_path / "console").read_text().strip() == "['TOOL_COLOUR']"
