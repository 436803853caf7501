"""Short, stable names for values."""

import hashlib
import json


def short_hash(*parts: object, length: int = 8) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:length]
