"""Which files the runnable archive contains."""

import subprocess
from pathlib import Path

from booktools.downloads import list_archive_files

ROOT = Path(__file__).parents[2]


def test_the_archive_has_every_tracked_file_but_those_for_git_and_ci():
    command = ["git", "ls-files", "-z", "--", ":!.ci", ":!.git*"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")[:-1]
    assert {ROOT / name for name in names} - set(list_archive_files(ROOT)) == set()


def test_the_archive_excludes_a_readers_own_files(tmp_path):
    files = {
        "_toc.yml": "parts: [{caption: Part I, chapters: [{file: chapters/one}]}]",
        "chapters/one.ipynb": "",
        "data/README.md": "| `listed.csv` | a table |\nNot `UNComtrade.rds`.",
        "data/listed.csv": "",
    }
    private_names = [
        "chapters/mine.ipynb",
        "data/UNComtrade.rds",
        "pcalib/__pycache__/a",
    ]
    for name, text in (files | dict.fromkeys(private_names, "")).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert set(list_archive_files(tmp_path)) == {tmp_path / name for name in files}
