import base64
import json

import pytest

from cutline.documents.document import DocumentError
from tests.documents.samples import findings, opened, png, rewritten


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("![](a.png) ![image](a.png) ![A *cat*](a.png)", ["missing", "placeholder", "present"]),
        ("![](a.png)<!-- decorative --> <img src=a alt=''>", ["decorative", "decorative"]),
        ("![][a] ![][undefined]\n\n[a]: a.png", ["missing"]),
        ("`![](a)` \\![](a) <!-- ![](a) --> `<img src=a>`\n\n    ![](a)\n\n```md\n![](a)\n```", []),
        ("---\ncover: ![](a)\n---\n![]({{ site.url }}/a.png)", []),
        ("````{code-block}\n```{figure} a.png\n```\n````", []),
        ("````{note}\n![](a)\n```{image} a.png\n:alt: A cat\n```\n````", ["missing", "present"]),
        (':::{figure} a.png\n:alt: ""\n:::\n\n!!! tip\n    ![](a)', ["decorative", "missing"]),
        ("```{figure} a.png\n\n:alt: in the caption\n```", ["missing"]),
    ],
)
def test_what_counts_as_a_picture(text, expected):
    assert findings("a.md", text) == expected


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ('\ufeff![](a(1).png "T")\r\n', "Café [1]", '\ufeff![Café \\[1\\]](a(1).png "T")\r\n'),
        ("> - `![](a)` [![old\n>   [1]](a)](b)", "A cat", "> - `![](a)` [![A cat](a)](b)"),
        ("| a | b |\n|-|-|\n| c \\| d | ![](a) |", "x|y", "| a | b |\n|-|-|\n| c \\| d | ![x\\|y](a) |"),
        ("![image]\n\n[image]: a", "A cat", "![A cat][image]\n\n[image]: a"),
        ("![image][]\n\n[image]: a", "A cat", "![A cat][image]\n\n[image]: a"),
        ("![image](a){width=9}", "", "![](a){width=9}<!-- decorative -->"),
        ("![](a)<!-- decorative -->", "A cat", "![A cat](a)"),
        ("<p>\n<img src=a>\n</p>", "A cat", '<p>\n<img src=a alt="A cat">\n</p>'),
        ("- ```{image} a\r\n  ```", "A cat", "- ```{image} a\r\n  :alt: A cat\r\n  ```"),
        (":::{figure} a\n:width: 9\n\nText\n:::", "B: c", ':::{figure} a\n:alt: "B: c"\n:width: 9\n\nText\n:::'),
        ("```{figure} a\n:alt: old\n  text\n:width: 9\n```", "New", "```{figure} a\n:alt: New\n:width: 9\n```"),
        (
            "```{figure} a\n---\nwidth: 9\n---\nText\n```",
            "New",
            "```{figure} a\n---\nalt: New\nwidth: 9\n---\nText\n```",
        ),
    ],
)
def test_only_the_text_changes(before, text, after):
    assert rewritten("a.md", before, text) == after
    assert [use.alt for use in opened("a.md", after).uses] == [text]


def test_the_text_round_a_figure():
    (use,) = opened("a.md", "# *Herons*\n\nThey [wade](a).\n\n```{figure} a.png\n:width: 9\nAt **dawn**\n```").uses
    setting = use.setting()
    assert (use.line, setting.heading, setting.before, setting.caption) == (5, "Herons", "They wade.", "At dawn")


def notebook(first="", second=""):
    attached = {"a b.png": {"image/png": base64.b64encode(png()).decode()}}
    cells = [
        {"cell_type": "markdown", "source": ["# Tides 🌊\n", "```"]},
        {"cell_type": "code", "source": ["print('![](a)')"], "outputs": [{"text": "<img src=a>"}]},
        {
            "cell_type": "markdown",
            "source": ['é\t"🌊"\n', f"![{first}](attachment:a%20b.png)"],
            "attachments": attached,
        },
        {"cell_type": "markdown", "source": f"<img src=a{second}>"},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def test_a_notebook_keeps_its_json_as_it_was_laid_out():
    attached, _ = opened("a.ipynb", notebook()).uses
    assert (attached.line, attached.picture(), attached.setting().heading) == (25, png(), "Tides 🌊")
    assert rewritten("a.ipynb", notebook(), 'A "[1]"', "B") == notebook('A "\\[1\\]"', ' alt="B"')


@pytest.mark.parametrize(("content", "cause"), [('{"cells": [', "not valid JSON"), ("[]", "not a notebook")])
def test_a_broken_notebook_is_refused(content, cause):
    with pytest.raises(DocumentError, match=cause):
        opened("a.ipynb", content)
