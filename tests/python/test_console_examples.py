"""Runs the commands of the tutorial and the recipes, and compares what the pages show."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROBLEMS, ROOT

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e-?\d+)?")
# These figures depend on the machine.
UNSTEADY = ("gap", "stopped", "vectors  44")


def same_line(shown, printed):
    if NUMBER.sub("#", shown).split() != NUMBER.sub("#", printed).split():
        return False
    numbers = [[float(text) for text in NUMBER.findall(line)] for line in (shown, printed)]
    return shown.startswith(UNSTEADY) or numbers[0] == pytest.approx(numbers[1], rel=1e-3)


@pytest.mark.parametrize("page", ["tutorial.md", "recipes.md"])
def test_a_page_shows_what_its_commands_print(page, program, tmp_path):
    (tmp_path / "problems").symlink_to(PROBLEMS)
    if not Path(program).with_name("pomdpsol").exists():
        pytest.skip("the stand-ins are not installed with the module")
    path = f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"
    text = (ROOT / "docs" / page).read_text()
    for name, body in re.findall(r"^```pomdp\n# (\S+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        (tmp_path / name).write_text(body)
    examples = re.findall(r"^\$ (.*)\n((?:[^$`\n].*\n)*)", text, re.MULTILINE)
    assert examples
    for command, shown in examples:
        done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True,
                              env=os.environ | {"PATH": path}, timeout=60)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        printed = iter(done.stdout.splitlines())
        for line in shown.splitlines():
            assert line == "..." or any(same_line(line, each) for each in printed), (command, line)
