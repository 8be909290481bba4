"""Bytes to text."""

import codecs
from io import BytesIO

import chardet
import numpy as np

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Each further candidate, such as a Mac or DOS code page, is another way to misread a small file.
_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("latin-1", "iso8859-2", "koi8-r", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
# A few accents in English fit many code pages: Windows-1252 is the commonest, and its "à" is a Russian word.
_PRIOR = {"cp1252": 1.5, "cp1251": 0.25, "koi8-r": 0.1}
_BYTES_AT_ONCE = 1 << 24


def encoding_of(raw: bytes, code_page: str | None = None) -> str:
    """Unicode, or else `code_page` if one is given, or else the likeliest."""
    if raw.isascii() and b"\0" not in raw:  # UTF-16 has zeros between its ASCII letters
        return "ascii"
    # chardet weighs only the start of what it is given, so begin near the first byte that is not ASCII.
    start = max(0, int((np.frombuffer(raw, np.uint8) > 127).argmax()) // 4 * 4 - 200)
    guesses = chardet.detect_all(
        raw[start:],
        ignore_threshold=True,
        max_bytes=len(raw),
        include_encodings=_UNICODE + _CODE_PAGES,
        compat_names=False,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(guess["encoding"] or "", 1))
    found = best["encoding"] or "utf-8"
    return found if found in _UNICODE else code_page or found


def as_utf8(raw: bytes, encoding: str) -> tuple[bytes, str | None]:
    """The text in UTF-8 with no byte-order mark, and the encoding's name if it was not Unicode."""
    if encoding == "ascii" and raw.isascii():
        return raw, None
    source, out = BytesIO(raw), BytesIO()
    try:
        "".encode(encoding)  # refuses codecs that are not for text, too
        for part in codecs.iterdecode(iter(lambda: source.read(_BYTES_AT_ONCE), b""), encoding):
            out.write(part.replace("\n\ufeff", "\n").encode())
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}. Examples are windows-1251 and gbk.") from None
    except UnicodeError as error:
        good = out.getvalue() + getattr(error, "object", b"")[: getattr(error, "start", 0)]
        raise ValueError(
            f"Line {len((good + b'.').splitlines())} is not text in the encoding {encoding}. If this is "
            "a text file, name its encoding with --encoding (`encoding` in Python)."
        ) from None
    name = codecs.lookup(encoding).name.replace("cp125", "Windows-125")
    is_unicode = name.startswith("utf") or raw.isascii()
    return out.getvalue().removeprefix(codecs.BOM_UTF8), None if is_unicode else name
