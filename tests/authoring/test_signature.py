import pytest

from RobotMCPLibrary.authoring.signature import Signature, signature_for


@pytest.mark.parametrize(
    ("required", "optional", "signature"),
    [
        (["b", "a"], [], Signature(["b", "a"], [])),
        (["a"], ["dry-run", "b"], Signature(["a"], ["b", "dry-run"])),
        ([], ["a"], Signature(takes_any_name=True)),
        (list("abcde"), [], Signature(takes_any_name=True)),
        (["result"], [], Signature(takes_any_name=True)),
        (["a"], ["ids[]"], Signature(["a"], takes_any_name=True)),
        (["a_b"], ["aB"], Signature(["a_b"], takes_any_name=True)),
        (["a"], ["not_given"], Signature(["a"], takes_any_name=True)),
    ],
)
def test_names_are_spelled_out_where_they_can_be(required, optional, signature):
    schema = {"properties": {name: {} for name in required + optional}, "required": required}
    assert signature_for(schema) == signature


def test_a_tool_with_no_properties_takes_anything_unless_it_says_otherwise():
    assert signature_for({}) == Signature(takes_any_name=True)
    assert signature_for({"additionalProperties": False}) == Signature()
