"""Print a result as JSON."""

import json

import msgspec


def json_text(result: object) -> str:
    """Return indented JSON in ASCII, so that it stays valid in any console's encoding."""
    return json.dumps(msgspec.to_builtins(result), indent=2)
