import re

from conftest import ROOT


def test_the_examples_of_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "svg")
    (tmp_path / "problems").symlink_to(ROOT / "problems")
    page = ROOT / "docs/python.md"
    text = page.read_text()
    examples = list(re.finditer(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    assert examples
    names = {}
    for example in examples:
        lines_before = "\n" * text.count("\n", 0, example.start(1))  # For tracebacks.
        exec(compile(lines_before + example[1], page, "exec"), names)
