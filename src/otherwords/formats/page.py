"""Self-contained HTML pages, which run no script and fetch nothing."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from html import escape

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 64rem;
  margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d8dde5; }
img { max-width: 100%; }
table { border-collapse: collapse; margin-bottom: 1rem; }
td, th { padding: .25rem .75rem .25rem 0; text-align: left; vertical-align: top; }
td { border-top: 1px solid #e8ebf0; white-space: pre-line; overflow-wrap: anywhere; min-width: 4em;
  font-variant-numeric: tabular-nums; }
"""


def opening(title: str, style: str, has_images: bool = False) -> Iterator[str]:
    policy = _POLICY + "; img-src data:" * has_images
    yield '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{escape(title)}</title><style>{style}</style></head><body>"
    yield f"<h1>{escape(title)}</h1>"


def page(title: str, blocks: Iterable[str]) -> bytes:
    """`blocks` come from the functions below, which escape what they are given."""
    lines = [*opening(title, _STYLE, has_images=True), *blocks, "</body></html>\n"]
    return "\n".join(lines).encode(errors="replace")


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"


def image(png: bytes, description: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img alt="{escape(description)}" src="{source}">'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[element("th", name) for name in header]]
    lines += [[element("td", cell) for cell in row] for row in rows]
    return "\n".join(["<table>", *(f"<tr>{''.join(line)}</tr>" for line in lines), "</table>"])
