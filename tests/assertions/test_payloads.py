"""Text that must be absent is found however its bytes are written or packed."""

import base64
import gzip
import io
import zipfile

import pytest
from assertions.verdicts import answer, check_lacks, complaint

from RobotMCPLibrary.assertions import content
from RobotMCPLibrary.masking import secrets

PLAN = "Müller's plan"


def blob(data):
    return answer({"type": "resource", "resource": {"uri": "a://b", "blob": base64.b64encode(data).decode()}})


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", data)
    return packed.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "latin-1"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped, lambda data: gzip.compress(zipped(data))])
def test_a_blob_is_searched_as_a_reader_would_open_it(encoding, pack):
    result = blob(pack((PLAN * 9).encode(encoding)))
    assert "decoded bytes" in complaint(check_lacks, result, "Müller")
    check_lacks(result, "Meier")


def test_what_cannot_be_unpacked_gets_no_verdict():
    assert "no verdict" in complaint(check_lacks, blob(gzip.compress(PLAN.encode())[:-9]), "Meier")
    assert "our limit" in complaint(check_lacks, blob(gzip.compress(b"a" * 65 * 2**20, 1)), "Meier")


@pytest.mark.parametrize("text", [r'"L\303\266nn.txt"', r"b'L\xc3\xb6nn.txt'", "\0".join("Lönn.txt")])
def test_escaped_bytes_are_read_as_letters(text):
    assert complaint(check_lacks, answer(text), "Lönn.txt")


def test_a_password_in_a_blob_is_learnt_as_it_is_decoded():
    content.block_of(blob(b"DB_PASSWORD=cH9muXw27Lq"), "resource", 0)
    assert secrets.mask("cH9muXw27Lq") == secrets.MASK
