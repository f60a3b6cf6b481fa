"""JSON encoding of view models."""

import json

import msgspec
from msgspec import Raw

# A `T`, or its cached JSON, which is copied into the enclosing message without being encoded again.
type Encoded[T] = T | Raw

ENCODED_NULL = Raw(b"null")
_ENCODER = msgspec.json.Encoder()


def encode_json(value: object) -> bytes:
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        # A file name that is not valid UTF-8 has lone surrogates, which only `json` can escape.
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def encode_raw(value: object) -> Raw:
    return Raw(encode_json(value))
