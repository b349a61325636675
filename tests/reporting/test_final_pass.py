"""The final pass on files that are spelt otherwise than Robot spells them today."""

import io
import json
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.reporting import final_pass, output_json, output_xml

VALUE = "Zq8v&Lm3xTk9w"
TEXT = st.text(st.characters(codec="utf-8", min_codepoint=32, max_codepoint=0xFFFD))
JSON = st.recursive(TEXT | st.booleans() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner))


def masked(module, text, is_complete=True):
    target = io.BytesIO()
    module.mask(io.BytesIO(text.encode()), target, is_complete=is_complete)
    return target.getvalue().decode()


@pytest.mark.parametrize(
    "element",
    [
        '<arg type="str">Zq8v&amp;Lm3xTk9w</arg>',
        "<arg\n>Zq8v&#38;Lm3xTk9w</arg >",
        "<arg><![CDATA[Zq8v&Lm3xTk9w]]></arg>",
        "<new-element>Zq8v&amp;Lm3xTk9w</new-element>",
        "<kw new='Zq8v&amp;Lm3xTk9w'/>",
        '<arg type="str">--token</arg><arg type="str">Zq8v</arg>',
    ],
)
def test_any_spelling_of_xml(element):
    secrets.add(VALUE)
    secrets.learn_command(["--token", "Zq8v"])
    text = masked(output_xml, f"<robot>{element}</robot>")
    assert "Zq8v" not in text
    assert "<secret>" in ElementTree.tostring(ElementTree.fromstring(text), encoding="unicode").replace(
        "&lt;secret&gt;", "<secret>"
    )


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_any_layout_of_json(indent):
    def output(value, in_html):
        body = [{"html": True, "message": f"<b>{in_html}</b>"}, {"message": f"<b>{in_html}</b>", "html": True}]
        return {"suite": {"new": [{"field": value}], "tests": [{"body": body, "args": ["x" * 70_000 + value]}]}}

    secrets.add(VALUE)
    text = json.dumps(output(VALUE, "Zq8v&amp;Lm3xTk9w"), indent=indent)
    assert json.loads(masked(output_json, text)) == output("<secret>", "&lt;secret&gt;")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(JSON, TEXT)
def test_what_holds_no_secret_is_copied(monkeypatch, data, text):
    secrets.add(VALUE)
    for module in output_json, output_xml:
        monkeypatch.setattr(module, "_BLOCK_BYTES", 7)
    assert json.loads(masked(output_json, json.dumps({"suite": data}))) == {"suite": data}
    element = ElementTree.Element("msg", name=f"{text}\n\t")
    element.text = f"{text}."
    copy = ElementTree.fromstring(masked(output_xml, ElementTree.tostring(element, encoding="unicode")))
    assert (copy.attrib, copy.text) == (element.attrib, element.text)


@pytest.mark.parametrize(
    ("module", "text"),
    [(output_xml, "<robot><arg>Zq8v&amp;Lm3xTk9w</arg><arg>Zq8v&amp;L"), (output_json, f'{{"args":["{VALUE}","Zq8v&L')],
)
def test_only_an_aborted_run_may_leave_a_file_unfinished(module, text):
    secrets.add(VALUE)
    copy = masked(module, text, is_complete=False)
    assert "secret" in copy
    assert "Zq8v" not in copy
    with pytest.raises(Exception, match=r"no element found|ends too early"):
        masked(module, text)


def test_the_result_is_checked(tmp_path):
    secrets.add("Zq8vLm3xTk9w")
    path = tmp_path / "output.xml"
    path.write_text('<robot><kw type="Zq8vLm3xTk9w"/></robot>')
    with pytest.raises(final_pass.SecretRemains):
        final_pass.mask_output(path, is_complete=True)
