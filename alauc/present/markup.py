"""Markdown to HTML, with formulas as MathML so that pages need no script and no network."""

import re
from html import escape, unescape

import mistune
from latex2mathml.converter import convert

EXHIBIT = "application/vnd.alauc.exhibit+json"  # the part of a cell's output that only the site reads
QUOTE = "alauc_quote"  # in an output's metadata: the name by which the docs quote it

_TIGHT = '<mo lspace="0" rspace="0"'
_AS_TEX_SETS_IT = [  # a browser spaces these as it would any letter or binary operator
    (r"<mo(?=[^>]*>&#x0(007C|2016);)", _TIGHT),  # |x|
    (r"<mo(?=>&#x0(002B|2212);</mo>(</mrow>|<mo[^>]*>&#x0(2223|002C|0029|007D);))", _TIGHT),  # + as a label
    (r"<mi>(log|ln|exp)</mi>", r'<mo lspace="0.17em" rspace="0.17em">\1</mo>'),
    (r"<mi>&#x0007E;</mi>", "<mo>∼</mo>"),
    (r"<mi>:</mi>", '<mo lspace="0.28em" rspace="0.28em">:</mo>'),
    (r"<mi(?=>&#x0203[23];)", '<mi class="prime"'),
]


def plain(text: object) -> str:
    """Markdown that shows the text as it is, whatever HTML, Markdown or TeX it holds."""
    return re.sub(r"[\\`*_\[\]<>&$|#~\n]", lambda match: f"&#{ord(match[0])};", str(text))


def to_html(markdown: str) -> str:
    return str(_render(markdown))


def to_inline_html(markdown: str) -> str:
    return to_html(markdown).strip().removeprefix("<p>").removesuffix("</p>")


def without_tags(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", html))


class _Renderer(mistune.HTMLRenderer):
    def text(self, text: str) -> str:
        return mistune.escape(unescape(text))

    def heading(self, text: str, level: int, **attrs: object) -> str:
        anchor = re.sub(r"\W+", "-", without_tags(text).lower()).strip("-")
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def formula(self, tex: str, block: bool) -> str:
        mathml = convert(tex, display="block" if block else "inline")
        for pattern, replacement in _AS_TEX_SETS_IT:
            mathml = re.sub(pattern, replacement, mathml)
        return f'<span class="formula">{mathml}</span>' if block else mathml


def _formulas(md: mistune.Markdown) -> None:
    """Jupyter's rule for $ and $$, which unlike mistune's own lets either stand inside a paragraph."""

    def parse(_: object, match: re.Match[str], state: mistune.InlineState) -> int:
        tex, block = match["display"] or match["inline"], bool(match["display"])
        state.append_token({"type": "formula", "raw": tex, "attrs": {"block": block}})
        return match.end()

    pattern = r"\$\$(?P<display>[^$]+)\$\$|\$(?P<inline>[^$\s][^$]*)\$"
    md.inline.register("formula", pattern, parse, before="link")


_render = mistune.create_markdown(renderer=_Renderer(escape=False), plugins=["table", _formulas])


def as_typed_html(value: object) -> str:
    # Jupyter typesets whatever stands between two dollar signs, unless an element comes between.
    return escape(str(value)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
