"""Changes to unions, titled choices and the parts of an `allOf`."""

import pytest
from sample_schemas import NULL, TEXT, WHOLE, breaks, changes, record


def test_a_long_list_of_titled_choices():
    def choices(numbers):
        return record(a={"oneOf": [{"const": f"v{n}", "title": str(n)} for n in numbers]})

    assert breaks(choices(range(3000)), choices(range(3001))) == []
    assert breaks(choices(range(3000)), choices(range(2999))) == ["Tool 't', input a: no longer allows \"v2999\""]


def titled(*choices):
    return TEXT | {"oneOf": [{"const": choice, "title": choice.upper()} for choice in choices]}


def test_a_field_that_another_part_of_an_all_of_has_is_not_new():
    assert breaks({"allOf": [record(b={}), record(c=TEXT)]}, {"allOf": [record(b={}), record(b=TEXT, c=TEXT)]})


def test_a_changed_title_of_a_choice_is_shown():
    renamed = TEXT | {"oneOf": [{"const": "x", "title": "Ex"}, {"const": "y", "title": "Y"}]}
    assert [change.kind for change in changes(record(a=titled("x", "y")), record(a=renamed))] == ["wording"]


def pets(*options, discriminator=True):
    union = {"oneOf": list(options)}
    return record(pet=union | {"discriminator": {"propertyName": "kind"}} if discriminator else union)


def pet(kind, required=(), **fields):
    return record(required, kind={"const": kind, "default": kind}, **fields)


@pytest.mark.parametrize("field", ["inputSchema", "outputSchema"])
def test_a_new_optional_field_in_a_discriminated_union_is_compatible(field):
    found = changes(pets(pet("cat"), pet("dog")), pets(pet("cat"), pet("dog", nick=TEXT)), field)
    assert [change.kind for change in found] == ["compatible"]


@pytest.mark.parametrize("required", [(), ["kind"]])
def test_options_are_paired_by_their_tag(required):
    options = [pet(kind, required, **{f"{kind}_food": TEXT}) for kind in ("cat", "dog", "bird")]
    few, many = pets(*options[:2]), pets(*reversed(options))
    assert breaks(few, many) == []
    assert breaks(many, few, "outputSchema") == ["Tool 't', output pet.bird_food: removed with its option of a union"]
    assert breaks(many, few) == ["Tool 't', input pet.kind: no longer allows \"bird\""]
    assert breaks(few, many, "outputSchema") == ["Tool 't', output pet.kind: now allows \"bird\""]


def test_a_new_discriminator_makes_its_tag_required():
    options = [pet("cat"), pet("dog")]
    assert breaks(record(pet={"anyOf": options}), pets(*options)) == ["Tool 't', input pet.kind: now required"]


def test_a_change_that_only_lacks_proof_says_so():
    old, new = (pets(pet("cat"), dog, discriminator=False) for dog in (pet("dog"), pet("dog", nick=TEXT)))
    [text] = breaks(old, new)
    assert text.endswith("nick: new, and optional (can't be proved harmless)")


@pytest.mark.parametrize("field", ["inputSchema", "outputSchema"])
def test_flattening_an_all_of_is_no_change(field):
    joined = record(x={"allOf": [record(["a"], a=TEXT), record(b=TEXT)]})
    assert changes(joined, record(x=record(["a"], a=TEXT, b=TEXT)), field) == []
    assert breaks(joined, record(x=record(["a"], a=TEXT, b=WHOLE)), field)


@pytest.mark.parametrize(
    ("old", "new", "paths"),
    [
        ({"anyOf": [pet("ok", id=WHOLE), pet("error", why=TEXT)]}, pet("error", why=TEXT), ["a.id"]),
        ({"anyOf": [pet("ok", b=record(c=TEXT)), pet("error", b=record())]}, pet("error", b=record()), ["a.b.c"]),
        ({"anyOf": [pet("ok", id=WHOLE), pet("error", id=WHOLE)]}, pet("error", id=WHOLE), []),
        ({"anyOf": [record(city=TEXT), NULL]}, NULL, ["a.city"]),
        ({"anyOf": [{"type": "array", "items": record(city=TEXT)}, NULL]}, NULL, ["a[].city"]),
        ({"anyOf": [record(city=TEXT), NULL]}, record(city=TEXT), []),
        (TEXT, {"not": {}}, ["a"]),
        (TEXT, False, ["a"]),
    ],
)
def test_an_output_field_that_no_value_has_any_more_is_removed(old, new, paths):
    found = breaks(record(a=old), record(a=new), "outputSchema")
    assert [text.partition(": removed")[0] for text in found] == [f"Tool 't', output {path}" for path in paths]


@pytest.mark.parametrize("field", ["inputSchema", "outputSchema"])
def test_options_with_no_tag_are_paired_by_their_fields(field):
    old, new = (record(r={"anyOf": [record(a=TEXT), record(b=kind)]}) for kind in (TEXT, WHOLE))
    [change] = breaks(old, new, field)
    assert change.endswith("r.b: type was string, now integer")
