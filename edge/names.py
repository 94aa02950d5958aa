"""Users' names for people, nodes and places, made safe for topics and ids."""

import hashlib
import re
import unicodedata


def slug(name: str, otherwise: str) -> str:
    """Readable where the name is Latin, and distinct for names that read alike."""
    latin = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall("[a-z0-9]+", latin))[:32].rstrip("-") or otherwise
    return f"{words}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
