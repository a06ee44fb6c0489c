import os

import pytest

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import json_bytes, long_json_bytes, read_json, replacing, write_bytes


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.json"
    path.write_text("old")

    def fail_halfway():
        with replacing(path) as stream:
            stream.write(b"half")
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        fail_halfway()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept.json": "old"}


def test_a_write_keeps_the_mode_and_takes_over_what_a_killed_run_left(tmp_path):
    path = tmp_path / "kept.json"
    path.touch(mode=0o600)
    (tmp_path / ".kept.json.partial").write_text("half")
    write_bytes(path, b"new")
    assert (os.listdir(tmp_path), path.read_text(), path.stat().st_mode & 0o777) == (["kept.json"], "new", 0o600)


def test_something_that_is_no_regular_file_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadInputError, match="not a regular file"):
        write_bytes(tmp_path / "pipe", b"x")


def test_json_keeps_letters_readable_and_escapes_what_a_terminal_would_obey():
    assert json_bytes("нет\x1b\x9b\u202e").decode() == '"нет\\u001b\\u009b\\u202e"\n'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n"a": 1,\n}', ":2:7: this is not valid JSON (a trailing comma)"),
        ('{"a": [[1] , ]}', ":1:12: this is not valid JSON (a trailing comma)"),
        ('{"a": ,}', ":1:7: this is not valid JSON (Expecting value)"),
        ("[1,,]", ":1:4: this is not valid JSON (Expecting value)"),
    ],
)
def test_a_stray_comma_is_named_alike_on_every_python(tmp_path, text, said):
    (path := tmp_path / "typed.json").write_text(text)
    with pytest.raises(BadInputError) as refusal:
        read_json(path)
    assert said in str(refusal.value)


def test_long_json_is_written_like_any_other():
    """The library that writes it depends on the Python and the system."""
    value = [{"text": "".join(map(chr, range(0x2100))) + "😀", "empty": [[], {}], "rest": (1, -0.25, 1.0, True, None)}]
    assert long_json_bytes(value) == json_bytes(value)
