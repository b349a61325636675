"""Builds a fake from its options, a config file, and a contract or a recording."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator

from ...errors import UsageError
from ...masking import secrets
from ...protocol.revisions import HANDSHAKE_REVISIONS, REVISIONS
from ...values import json_files
from ...values.json_values import Json
from ..front.access import Access
from ..models import Model, explained
from . import builtin_tools, catalog
from .engine import Fake
from .replay import Replay


class _Options(Model):
    name: str = Fake.name
    version: str = Fake.version
    instructions: str | None = None
    protocol: str = "auto"
    page_size: Annotated[int, Field(gt=0)] | None = Field(default=None, alias="pageSize")

    @field_validator("protocol")
    @classmethod
    def _known(cls, protocol: str) -> str:
        if protocol not in ("auto", *REVISIONS):
            raise ValueError(f"Expected auto or one of {', '.join(REVISIONS)}")
        return protocol


class _Config(_Options, Access):
    tools: list[Json] = Field(default_factory=list)
    resources: list[Json] = Field(default_factory=list)
    resourceTemplates: list[Json] = Field(default_factory=list)
    prompts: list[Json] = Field(default_factory=list)
    faults: list[Json] = Field(default_factory=list)


def build(
    environment: Mapping[str, str],
    config: Path | None = None,
    contract: Mapping[str, list[Json]] | None = None,
    protocol: str | None = None,
    page_size: int | None = None,
    origin: tuple[str, list[str]] | None = None,
    access: Mapping[str, object] | None = None,
    replay: Path | None = None,
) -> Fake:
    """The options win over the config file, whose items add to those of the contract or recording with the same name.

    `origin` is the revision that the contract's server spoke, and the capabilities that it declared.
    `access` has the options of HTTP by their names in a config file, with None for one that isn't given.
    """
    if replay and contract is not None:
        raise UsageError("Give a fake a contract or a recording to replay, not both: each says what it offers.")
    settings = _read(config) if config else _Config()
    replayed = Replay(replay) if replay else None
    with explained("An option of the fake"):
        given = {"protocol": protocol, "pageSize": page_size}
        options = _Options.model_validate({name: value for name, value in given.items() if value is not None})
        in_config = settings.model_dump(include=set(Access.model_fields), by_alias=True)
        chosen = {name: value for name, value in (access or {}).items() if value is not None}
        reach = Access.model_validate(in_config | chosen)
    if reach.token:
        secrets.add(reach.token)
    merged = settings.model_dump(include=set(_Options.model_fields)) | options.model_dump(exclude_unset=True)
    if origin:
        revision, merged["declared"] = origin
        is_chosen = protocol is not None or "protocol" in settings.model_fields_set
        # Of a server that is stateless, we don't know which older revisions it speaks too.
        if revision in HANDSHAKE_REVISIONS and not is_chosen:
            merged["protocol"] = revision
    if replayed:
        merged |= {key: value for key, value in replayed.identity().items() if key not in settings.model_fields_set}
    fake = Fake(environment=environment, planned_faults=settings.faults, access=reach, replay=replayed, **merged)
    if replayed:
        for items in replayed.items.values():
            fake.load(*items.values())
    elif not config and contract is None:
        fake.load(*builtin_tools.TOOLS)
    for kind in catalog.KINDS:
        definitions = contract.get(kind.field, []) if contract else []
        for definition in definitions:
            fake.load(catalog.listed(kind, definition))
    if config:
        try:
            _load_items(fake, settings, config.parent)
        except UsageError as error:
            raise UsageError(f"Config file '{config}' can't be used. {error}") from None
    return fake


def _load_items(fake: Fake, settings: _Config, folder: Path) -> None:
    contract = fake.snapshot()
    for kind in catalog.KINDS:
        for fields in getattr(settings, kind.field):
            in_contract = contract[kind].get(str(fields.get(kind.key)))
            item = catalog.written(kind, fields, folder, in_contract.definition if in_contract else None)
            if fake.catalog[item.kind].get(item.name) is not in_contract:
                raise UsageError(f"It has the {item} twice.")
            fake.load(dataclasses.replace(item, is_replayed=bool(in_contract and in_contract.is_replayed)))


def _read(path: Path) -> _Config:
    try:
        text = json_files.read_text(path, "it")
        document = json_files.parse(text, object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise UsageError(f"Config file '{path}' can't be read: {error}.") from None
    with explained(f"Config file '{path}'"):
        return _Config.model_validate(document)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"an object has the key {json.dumps(key)} twice")
        found[key] = value
    return found
