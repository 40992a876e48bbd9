"""The box in which a user names the code page of a file's text."""

from cemcore.ui.streamlit_internals import Container

ENCODINGS = {
    "": "Unicode or Western",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp866": "Cyrillic, DOS (cp866)",
    "koi8_r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1256": "Arabic, Persian (cp1256)",
    "cp1258": "Vietnamese (cp1258)",
    "cp874": "Thai (cp874)",
    "gb18030": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (cp949)",
    "cp850": "Western, DOS (cp850)",
}


def encoding_box(place: Container, key: str, before: str | None = None) -> str | None:
    """Return the chosen encoding, or None to have it detected."""
    chosen = place.selectbox(
        "Text encoding",
        list(ENCODINGS),
        list(ENCODINGS).index(before or ""),
        ENCODINGS.__getitem__,
        f"encoding-{key}",
        help="Change this if names look garbled.",
        width=210,
    )
    return chosen or None
