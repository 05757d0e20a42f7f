"""Text is decoded as it was meant, or the guess is shown and can be overruled."""

import pytest

from fluxplex.errors import InputError
from fluxplex.tables.table import read_table
from fluxplex.tables.text import encoding_notes, read_text


def saved(tmp_path, text, encoding):
    (path := tmp_path / "t.csv").write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("text", ["t,°C\n1,2\n", "name\nZoë\nFrançois\nÅsa\n", "é", "µg/m³,€\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_unicode_and_western_text(tmp_path, text, encoding):
    path = saved(tmp_path, text, encoding)
    assert read_text(path) == text
    assert bool(encoding_notes(path)) == (encoding == "cp1252")


def test_a_wrong_guess_shows_in_the_notes_and_can_be_overruled(tmp_path):
    path = saved(tmp_path, "who,n\nJiří,1\nAnna,2\n", "cp1250")
    (note,) = read_table(path).notes
    assert all(part in note for part in ("Windows-1252", "'Jiøí'", "--encoding"))
    table = read_table(path, encoding="Windows-1250")
    assert (table.text("who").to_pylist(), table.notes) == (["Jiří", "Anna"], [])


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"a,b\n\x81,2\n", None, "neither Unicode nor Windows-1252.*--encoding"),
        (b"a,b\nZo\xeb,2\n", "utf-8", r"is not utf-8 near .*Zo\\xeb.*--encoding"),
        (b"a,b\n1,2\n", "klingon", "'klingon' is no known encoding"),
        (b"a,b\n1,2\n", "zip", "'zip' is no known encoding"),
        (b"a,b\n1,2\n3,4\n" * 9 + bytes(64), None, "NUL bytes"),
    ],
)
def test_refusals(tmp_path, data, encoding, message):
    (path := tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_table(path, encoding=encoding)
