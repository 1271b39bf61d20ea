"""The spec's JSON Schema, for editors."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from howsure.spec.keys import Spec


class _ForEditors(GenerateJsonSchema):
    def default_schema(self, schema: Any) -> Any:
        # Defaults are in their parsed form, which a spec would not spell that way.
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text(model: type[Spec]) -> str:
    schema = model.model_json_schema(schema_generator=_ForEditors)
    return json.dumps({"$schema": _ForEditors.schema_dialect} | schema | {"title": "howsure spec"}, indent=2) + "\n"
