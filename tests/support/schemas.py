"""Schemas of our own, with every shape that a form must handle."""


def root(properties, **more):
    return {"type": "object", "properties": properties, **more}


TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
CARD = root({"kind": {"const": "card"}, "digits": TEXT}, required=["kind", "digits"])
BANK = root({"kind": {"const": "bank"}, "iban": TEXT}, required=["kind", "iban"])
TREE = {
    "$defs": {"node": root({"name": TEXT, "child": {"$ref": "#/$defs/node"}})},
    **root({"x": {"$ref": "#/$defs/node"}}),
}
CONDITIONAL = root(
    {"country": {"enum": ["US", "NL"]}},
    required=["country"],
    **{
        "if": root({"country": {"const": "US"}}, required=["country"]),
        "then": root({"zip": {"type": "string", "pattern": r"^\d{5}$"}}, required=["zip"]),
        "else": root({"postcode": TEXT}),
    },
)


def nest(depth):
    return root({"a": nest(depth - 1)}, required=["a"]) if depth else TEXT


OWN = {
    "scalars": root(
        {
            "s": {"type": "string", "minLength": 12, "maxLength": 14},
            "n": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
            "i": {"type": "integer", "minimum": 11, "multipleOf": 5},
            "b": {"type": "boolean"},
            "z": {"type": "null"},
            "p": {"type": "string", "pattern": r"^(?<area>[A-Z]{2})-\d{3,}[\w-.]$"},
        },
        required=["s", "n", "i", "b", "z", "p"],
    ),
    "formats": root(
        {name: {"type": "string", "format": name} for name in ("date", "time", "date-time", "email", "color")}
    ),
    "enums": root(
        {
            "mixed": {"enum": [1, "1", True, None, {"a": 1}, [2]]},
            "titled": {"oneOf": [{"const": 1, "title": "One"}, {"const": 2, "title": "Two"}]},
            "long": {"enum": [f"choice {n}" for n in range(60)]},
            "many": {"type": "array", "uniqueItems": True, "minItems": 2, "items": {"enum": ["a", "b", "c"]}},
        }
    ),
    "nullable": root(
        {"a": {"type": ["string", "null"]}, "b": {"anyOf": [CARD, {"type": "null"}]}, "c": {**WHOLE, "nullable": True}}
    ),
    "unions": root(
        {
            "pay": {"oneOf": [CARD, BANK]},
            "id": {"type": ["string", "integer"]},
            "one_or_many": {"anyOf": [TEXT, {"type": "array", "items": TEXT}]},
            "list": {"type": "array", "items": {"anyOf": [WHOLE, {"oneOf": [CARD, BANK]}]}},
        }
    ),
    "root union": {"oneOf": [CARD, BANK]},
    "either key": root({"a": TEXT, "b": TEXT}, oneOf=[{"required": ["a"]}, {"required": ["b"]}]),
    "tuples": root(
        {
            "new": {"type": "array", "prefixItems": [TEXT, WHOLE], "items": False},
            "old": {"type": "array", "items": [WHOLE, {"type": "boolean"}], "additionalItems": TEXT},
        }
    ),
    "maps": root(
        {
            "counts": {"type": "object", "additionalProperties": WHOLE, "minProperties": 1},
            "headers": {"type": "object", "patternProperties": {"^x-": TEXT}, "additionalProperties": False},
            "free": {"type": "object"},
        }
    ),
    "allOf": {"allOf": [root({"a": TEXT}, required=["a"]), root({"a": {"minLength": 9}, "b": WHOLE})]},
    "conditional": CONDITIONAL,
    "dependent": root({"card": TEXT, "address": TEXT}, dependentRequired={"card": ["address"]}),
    "draft 7": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "definitions": {"n": {"$id": "#count", **WHOLE}},
        **root({"a": {"$ref": "#/definitions/n"}, "b": {"$ref": "#count"}}, dependencies={"a": root({"c": TEXT})}),
    },
    "recursive": TREE,
    "deep": nest(10),
    "odd keys": root({"a.b": TEXT, "__proto__": TEXT, "": TEXT, "0": WHOLE}),
    "wide": root({f"p{n}": WHOLE for n in range(70)}, required=["p69"]),
}
