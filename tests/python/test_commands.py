"""The commands' care of the files that they write."""

import subprocess

from harness import BUILD


def test_an_export_of_nobody_keeps_the_earlier_one(server, tmp_path):
    earlier = tmp_path / "speakers.jsonl"
    earlier.write_text("an earlier export")
    export = [BUILD / "bin/earmark", "--server", server.address, "speakers", "export", earlier]
    assert subprocess.run(export, check=False).returncode == 2
    assert earlier.read_text() == "an earlier export"


def test_a_key_is_printed_to_a_file_that_only_its_owner_can_read(tmp_path):
    key = tmp_path / "login.key"
    with key.open("w") as output:
        key.chmod(0o644)
        add = [BUILD / "bin/earmark-server", "add-key", "app", "--keys", tmp_path / "keys.txt"]
        subprocess.run(add, stdout=output, check=True)
    assert key.stat().st_mode & 0o777 == 0o600


def test_a_database_password_never_becomes_a_file_name_or_a_log_line(tmp_path):
    server = [BUILD / "bin/earmark-server", "--store", "host=db password=secret"]
    ended = subprocess.run(server, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "postgresql://" in ended.stderr
    assert "secret" not in ended.stderr
    assert not list(tmp_path.iterdir())
