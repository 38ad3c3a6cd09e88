import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from plausibly import PlausiblyError
from plausibly.base import read_rules
from plausibly.web.opened import OpenedFile, with_line_ends
from plausibly.web.replies import Fault

CHINESE = "# 番茄病虫害门诊\r\n如果 叶片发黄 则 缺少氮肥 (0.6)\r\n"


def opened(tmp_path, data, encoding=None):
    (tmp_path / "base.rules").write_bytes(data)
    return OpenedFile(tmp_path / "base.rules", encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_encoding_and_line_ends_are_kept(tmp_path, encoding):
    file = opened(tmp_path, CHINESE.encode(encoding))
    saved = file.save(CHINESE.replace("\r\n", "\n") + "# Θ 😀\n", file.read().version)
    assert file.path.read_bytes() == (CHINESE + "# Θ 😀\r\n").encode(encoding)
    assert saved == file.read()


@pytest.mark.parametrize("old", [b"# plain\n", b""])
def test_a_plain_file_becomes_utf8(tmp_path, old):
    file = opened(tmp_path, old)
    file.save("# café 番茄\n", file.read().version)
    assert file.path.read_bytes() == "# café 番茄\n".encode()


def test_text_that_would_be_misread_in_the_old_encoding_is_not_lost(tmp_path):
    file = opened(tmp_path, CHINESE.encode("gb18030"))
    # In GB18030 these bytes are also valid UTF-8.
    file.save("# 状态", file.read().version)
    assert read_rules(file.path) == "# 状态"


@pytest.mark.parametrize(("text", "encoding"), [("# 番茄", "cp1252"), ("# \ud800", None)])
def test_text_that_cannot_be_read_back_is_not_saved(tmp_path, text, encoding):
    file = opened(tmp_path, b"# old", encoding)
    with pytest.raises(PlausiblyError, match="nothing was saved"):
        file.save(text, file.read().version)
    assert file.path.read_bytes() == b"# old"


def test_mixed_line_ends_stay_with_their_lines():
    assert with_line_ends("a\nnew\nb\nc\nd\u2028e\x0cf", "a\r\nb\nc\r\nd") == "a\r\nnew\r\nb\nc\r\nd\u2028e\x0cf"


def test_a_change_on_disk_is_never_overwritten(tmp_path):
    file = opened(tmp_path, b"# one")
    version, before = file.read().version, file.path.stat()
    file.path.write_bytes(b"# two")
    os.utime(file.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(Fault, match="changed on disk"):
        file.save("# mine", version)
    assert file.path.read_bytes() == b"# two"


def test_a_change_during_the_save_is_not_overwritten(tmp_path, monkeypatch):
    file = opened(tmp_path, b"# one")
    monkeypatch.setattr(os, "fsync", lambda _: file.path.write_bytes(b"# two"))
    with pytest.raises(Fault, match="changed on disk"):
        file.save("# mine", file.read().version)
    assert (file.path.read_bytes(), list(tmp_path.iterdir())) == (b"# two", [file.path])


def test_a_full_disk_leaves_the_file_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    file = opened(tmp_path, b"# one")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(PlausiblyError, match="No space left"):
        file.save("# mine", file.read().version)
    assert (file.path.read_bytes(), list(tmp_path.iterdir())) == (b"# one", [file.path])


def test_a_removed_file_can_be_saved_again(tmp_path):
    file = opened(tmp_path, b"# one\r\n")
    file.path.unlink()
    file.save("# mine\n", file.read().version)
    assert file.path.read_bytes() == b"# mine\r\n"


def test_of_several_saves_from_one_version_one_wins(api, served):
    version = api.get("page/file").json()["version"]
    with ThreadPoolExecutor(6) as pool:
        saves = pool.map(lambda i: api.put("page/file", json={"text": f"# {i}", "version": version}), range(6))
    statuses = [response.status_code for response in saves]
    assert sorted(statuses) == [200, *[409] * 5]
    assert served.rules.read_text() == f"# {statuses.index(200)}"
